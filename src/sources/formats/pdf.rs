//! The text layer of a PDF file.
//!
//! The crate unpacks streams and follows references without a limit, so both are measured first.

use std::error::Error;
use std::io::{self, Read};

use flate2::read::ZlibDecoder;
use pdf_extract::content::{Content, Operation};
use pdf_extract::{Dictionary, Document, Object, PlainTextOutput, Stream, output_doc_page};

use crate::sources::damage::carefully;
use crate::sources::unpack::Allowance;

/// How deep pages may lie in their tree, and forms within forms.
const DEEPEST: usize = 32;

/// What drawing a form takes besides its bytes.
const FORM_BYTES: u64 = 1000;

type Failure = Box<dyn Error>;

/// The text of the PDF in `bytes`.
pub fn text(bytes: &[u8], allowance: &Allowance) -> Result<String, String> {
    let text = carefully(|| pages(bytes, allowance))
        .map_err(|cause| format!("the PDF cannot be read: {cause}"))?;
    if !text.contains(char::is_alphabetic) {
        return Err(
            "the PDF has no text layer, as a scan has none; run it through OCR first".into()
        );
    }
    Ok(text.chars().filter(|&letter| letter != '\0').collect())
}

fn pages(bytes: &[u8], allowance: &Allowance) -> Result<String, Failure> {
    check_streams(bytes, allowance)?;
    let mut pdf = Document::load_mem(bytes)?;
    // Many files are locked only against changes, with an empty password.
    if pdf.is_encrypted() && pdf.decrypt("").is_err() {
        return Err("it needs a password; save a copy without one".into());
    }
    for stream in pdf.objects.values_mut().filter_map(|object| object.as_stream_mut().ok()) {
        let content = match stream.dict.get(b"Subtype").and_then(Object::as_name) {
            // The crate would read a picture's bytes as drawing commands.
            Ok(b"Image") => Some(Vec::new()),
            Ok(b"Form") => without_shorthand(&content_of(stream)),
            _ => None,
        };
        if let Some(content) = content {
            stream.set_plain_content(content);
        }
    }
    let mut pages = Vec::new();
    for (number, id) in pdf.get_pages() {
        let content = pdf.get_page_content(id)?;
        if let Some(resources) = resources_of(&pdf, pdf.get_dictionary(id)?)? {
            check_forms(&pdf, &content, resources, 0, allowance)?;
        }
        if let Some(content) = without_shorthand(&content) {
            let stream = pdf.add_object(Stream::new(Dictionary::new(), content));
            pdf.get_dictionary_mut(id)?.set("Contents", stream);
        }
        let mut page = String::new();
        output_doc_page(&pdf, &mut PlainTextOutput::new(&mut page), number)?;
        pages.push(page.trim().to_owned());
    }
    // A sentence may go on over a page's end.
    Ok(pages.join("\n"))
}

fn content_of(stream: &Stream) -> Vec<u8> {
    stream.decompressed_content().unwrap_or_else(|_| stream.content.clone())
}

/// `content` with its `'` and `"` spelled out, if it has any. Each goes to the next line and shows
/// text, and the crate passes them over.
fn without_shorthand(content: &[u8]) -> Option<Vec<u8>> {
    let is_short = |operation: &Operation| matches!(&*operation.operator, "'" | "\"");
    let given = Content::decode(content).ok()?.operations;
    if !given.iter().any(is_short) {
        return None;
    }
    let mut operations = Vec::new();
    // An inline picture could not be written back.
    for mut operation in given.into_iter().filter(|operation| operation.operator != "BI") {
        if is_short(&operation) {
            operations.push(Operation::new("T*", Vec::new()));
            operation = Operation::new("Tj", operation.operands.pop().into_iter().collect());
        }
        operations.push(operation);
    }
    Content { operations }.encode().ok()
}

/// Fails if the streams in `bytes` unpack to too much.
fn check_streams(bytes: &[u8], allowance: &Allowance) -> io::Result<()> {
    const START: &[u8] = b"stream";
    for at in (0..bytes.len()).filter(|&at| bytes[at..].starts_with(START)) {
        let mut stream = ZlibDecoder::new(bytes[at + START.len()..].trim_ascii_start());
        // What is packed otherwise, or not at all, fails at once.
        io::copy(&mut stream.by_ref().take(allowance.left()), &mut io::sink()).ok();
        allowance.spend(stream.total_out())?;
    }
    Ok(())
}

fn entry<'a>(pdf: &'a Document, within: &'a Dictionary, key: &[u8]) -> Option<&'a Dictionary> {
    within.get_deref(key, pdf).and_then(Object::as_dict).ok()
}

/// The resources of `page`, which it may inherit.
fn resources_of<'a>(
    pdf: &'a Document,
    page: &'a Dictionary,
) -> Result<Option<&'a Dictionary>, Failure> {
    let mut line = std::iter::successors(Some(page), |node| entry(pdf, node, b"Parent"));
    if line.clone().nth(DEEPEST).is_some() {
        return Err("a page is its own parent".into());
    }
    Ok(line.find_map(|node| entry(pdf, node, b"Resources")))
}

/// Fails if the forms that `content` draws go on drawing each other.
fn check_forms(
    pdf: &Document,
    content: &[u8],
    resources: &Dictionary,
    depth: usize,
    allowance: &Allowance,
) -> Result<(), Failure> {
    if depth > DEEPEST {
        return Err("a form draws itself".into());
    }
    allowance.spend(content.len() as u64 + FORM_BYTES)?;
    let Some(forms) = entry(pdf, resources, b"XObject") else { return Ok(()) };
    let operations = Content::decode(content)?.operations;
    for drawing in operations.iter().filter(|operation| operation.operator == "Do") {
        let name = drawing.operands.first().ok_or("it is damaged")?.as_name()?;
        let form = forms.get_deref(name, pdf)?.as_stream()?;
        let resources = entry(pdf, &form.dict, b"Resources").unwrap_or(resources);
        check_forms(pdf, &content_of(form), resources, depth + 1, allowance)?;
    }
    Ok(())
}
