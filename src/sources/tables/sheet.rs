//! One of the tables in a workbook.

/// A sheet, as text.
pub struct Sheet {
    pub name: String,
    pub csv: Vec<u8>,
}
