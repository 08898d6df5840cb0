//! Asking a query, and writing its answer.

use crate::catalog::Question;
use crate::error::Result;
use crate::sources::Input;

use super::connection::ReadConnection;
use super::declared::Asked;
use super::session::Session;

impl Session {
    /// Gives a query its files, and asks it.
    pub fn answer(&mut self, mut asked: Asked) -> Result<()> {
        for file in &asked.files {
            for record in asked.question.read_file(Input::open(file)?, &asked.dialect)? {
                self.terminal.reject(&record);
            }
        }
        self.ask(&*asked.question)
    }

    /// Writes the answer to `question`.
    pub fn ask(&mut self, question: &dyn Question) -> Result<()> {
        let connection = if question.declaration().is_heavy {
            let reader = self.reader()?;
            self.terminal.spinner("working");
            ReadConnection::Own(reader)
        } else {
            self.connect_to_read()?
        };
        let outcome = connection
            .ask(question, self.terminal.format(), &mut |piece| self.terminal.piece(piece));
        self.terminal.clear_progress();
        outcome
    }
}
