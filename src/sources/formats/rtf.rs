//! The text of an RTF file.

use encoding_rs::{Encoding, WINDOWS_1252};
use rtf_grimoire::tokenizer::{Token, read_token};
use rustc_hash::FxHashMap;

/// The groups that hold no text of the body, besides those that say so with a star.
const UNSHOWN: &str = "fonttbl colortbl stylesheet info pict object header headerl headerr headerf \
                       footer footerl footerr footerf footnote fldinst listtable listoverridetable \
                       revtbl filetbl nonshppict shprslt";

/// The code page of each character set that a font can have.
const CODE_PAGES: [(i32, u16); 14] = [
    (77, 10000),
    (128, 932),
    (129, 949),
    (134, 936),
    (136, 950),
    (161, 1253),
    (162, 1254),
    (163, 1258),
    (177, 1255),
    (178, 1256),
    (186, 1257),
    (204, 1251),
    (222, 874),
    (238, 1250),
];

/// Groups that are nested deeper are no document's.
const DEEPEST: usize = 1000;

/// What holds until the end of a group.
#[derive(Clone, Copy)]
struct Group {
    is_shown: bool,
    /// Whether a tracked change has taken the text out.
    is_deleted: bool,
    font: i32,
    /// How many characters stand after each `\u`, for readers that know no Unicode.
    stand_ins: usize,
}

impl Group {
    fn has_text(&self) -> bool {
        self.is_shown && !self.is_deleted
    }
}

struct Reading {
    group: Group,
    outer: Vec<Group>,
    encoding: &'static Encoding,
    default_font: i32,
    fonts: FxHashMap<i32, &'static Encoding>,
    /// Bytes in the current font. A character may have several.
    bytes: Vec<u8>,
    /// How many stand-ins are still to be passed over.
    skipped: usize,
    /// The text in UTF-16, in which RTF numbers its characters.
    units: Vec<u16>,
}

/// The text of `rtf`, with a blank line after each paragraph.
pub fn text(mut rtf: &[u8]) -> Result<String, String> {
    let mut reading = Reading {
        group: Group { is_shown: true, is_deleted: false, font: 0, stand_ins: 1 },
        outer: Vec::new(),
        encoding: WINDOWS_1252,
        default_font: 0,
        fonts: FxHashMap::default(),
        bytes: Vec::new(),
        skipped: 0,
        units: Vec::new(),
    };
    let size = rtf.len();
    loop {
        let (rest, token) = read_token(rtf)
            .ok()
            .filter(|(rest, _)| rest.len() < rtf.len() && reading.outer.len() < DEEPEST)
            .ok_or_else(|| {
                format!("the RTF file is damaged or cut short at byte {}", size - rtf.len())
            })?;
        rtf = rest;
        reading.take(token);
        if reading.outer.is_empty() {
            return Ok(String::from_utf16_lossy(&reading.units));
        }
    }
}

impl Reading {
    fn take(&mut self, token: Token) {
        match token {
            Token::Text(bytes) => self.add_bytes(&bytes),
            Token::ControlWord { name, arg: Some(byte) } if name == "'" => {
                self.add_bytes(&[byte as u8])
            }
            Token::Newline(_) | Token::ControlBin(_) => {}
            Token::StartGroup => {
                self.decode();
                self.outer.push(self.group);
            }
            Token::EndGroup => {
                self.decode();
                self.skipped = 0;
                self.group = self.outer.pop().unwrap_or(self.group);
            }
            Token::ControlSymbol('*') => self.group.is_shown = false,
            Token::ControlSymbol(symbol @ ('\\' | '{' | '}')) => self.add_bytes(&[symbol as u8]),
            Token::ControlSymbol('~') => self.add(" "),
            Token::ControlSymbol('_') => self.add("-"),
            Token::ControlSymbol('\n' | '\r') => self.add("\n\n"),
            Token::ControlSymbol(_) => {}
            Token::ControlWord { name, arg } => self.obey(&name, arg.unwrap_or(1)),
        }
    }

    fn obey(&mut self, word: &str, number: i32) {
        self.decode();
        match word {
            "par" | "row" | "nestrow" | "page" | "sect" => self.add("\n\n"),
            "line" => self.add("\n"),
            "tab" | "cell" | "nestcell" => self.add("\t"),
            "emdash" => self.add("—"),
            "endash" => self.add("–"),
            "lquote" => self.add("‘"),
            "rquote" => self.add("’"),
            "ldblquote" => self.add("“"),
            "rdblquote" => self.add("”"),
            "bullet" => self.add("•"),
            "emspace" | "enspace" => self.add(" "),
            "u" => {
                // Numbers above 32,767 are written as negative ones.
                self.units.extend(self.group.has_text().then_some(number as u16));
                self.skipped = self.group.stand_ins;
            }
            "uc" => self.group.stand_ins = number.unsigned_abs() as usize,
            "f" => self.group.font = number,
            "deff" => (self.default_font, self.group.font) = (number, number),
            "deleted" => self.group.is_deleted = number != 0,
            "plain" => (self.group.font, self.group.is_deleted) = (self.default_font, false),
            // A text box lies in its shape's hidden instructions, and shows if the shape does.
            "shptxt" => {
                self.group.is_shown = self.outer.iter().rev().nth(1).is_none_or(|own| own.is_shown);
            }
            "ansicpg" => {
                self.encoding = codepage::to_encoding(number as u16).unwrap_or(self.encoding)
            }
            "fcharset" => {
                let page = CODE_PAGES.iter().find(|(set, _)| *set == number);
                let encoding = page.and_then(|(_, page)| codepage::to_encoding(*page));
                self.fonts.extend(encoding.map(|encoding| (self.group.font, encoding)));
            }
            _ if number != 0 && UNSHOWN.split(' ').any(|unshown| unshown == word) => {
                self.group.is_shown = false;
            }
            _ => {}
        }
    }

    fn add_bytes(&mut self, bytes: &[u8]) {
        let skipped = self.skipped.min(bytes.len());
        self.skipped -= skipped;
        if self.group.has_text() {
            self.bytes.extend(&bytes[skipped..]);
        }
    }

    fn add(&mut self, text: &str) {
        self.decode();
        if self.group.has_text() {
            self.units.extend(text.encode_utf16());
        }
    }

    fn decode(&mut self) {
        let encoding = self.fonts.get(&self.group.font).unwrap_or(&self.encoding);
        self.units.extend(encoding.decode_without_bom_handling(&self.bytes).0.encode_utf16());
        self.bytes.clear();
    }
}
