//! The text of an open document, and LSP's positions in it.

use std::ops::Range;

use ropey::Rope;
use tower_lsp::lsp_types as lsp;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

#[derive(Clone)]
pub struct Buffer {
    rope: Rope,
    encoding: Encoding,
}

impl ide::Text for Buffer {
    fn slice(&self, range: Range<usize>) -> String {
        self.rope.byte_slice(range).into()
    }
}

impl Buffer {
    pub fn new(text: &str, encoding: Encoding) -> Buffer {
        Buffer { rope: Rope::from_str(text), encoding }
    }

    pub fn text(&self) -> String {
        self.rope.to_string()
    }

    pub fn replace(&mut self, range: Range<usize>, text: &str) {
        let start = self.rope.byte_to_char(range.start);
        self.rope.remove(start..self.rope.byte_to_char(range.end));
        self.rope.insert(start, text);
    }

    /// A position past the end of its line is that end, and one past the last line is the end of the text.
    pub fn offset(&self, position: lsp::Position) -> usize {
        let Some(line) = self.rope.get_line(position.line as usize) else { return self.rope.len_bytes() };
        let line_end = line.chars_at(line.len_chars()).reversed().take_while(|c| matches!(c, '\n' | '\r')).count();
        let (line, column) = (line.slice(..line.len_chars() - line_end), position.character as usize);
        let character = match self.encoding {
            Encoding::Utf8 => line.byte_to_char(column.min(line.len_bytes())),
            Encoding::Utf16 => line.utf16_cu_to_char(column.min(line.len_utf16_cu())),
        };
        self.rope.line_to_byte(position.line as usize) + line.char_to_byte(character)
    }

    pub fn offsets(&self, range: lsp::Range) -> Range<usize> {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        start.min(end)..start.max(end)
    }

    pub fn position(&self, offset: usize) -> lsp::Position {
        let character = self.rope.byte_to_char(offset.min(self.rope.len_bytes()));
        let line = self.rope.char_to_line(character);
        let before = self.rope.slice(self.rope.line_to_char(line)..character);
        let column = if self.encoding == Encoding::Utf8 { before.len_bytes() } else { before.len_utf16_cu() };
        lsp::Position::new(line as u32, column as u32)
    }

    pub fn range(&self, range: &Range<usize>) -> lsp::Range {
        lsp::Range::new(self.position(range.start), self.position(range.end))
    }
}
