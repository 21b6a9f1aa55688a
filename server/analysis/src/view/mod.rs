//! The file as sections, statements and tokens. None of this needs a check, so it holds beside any error.

mod heads;
mod reading;
mod statements;
mod tokens;

pub use heads::OpName;
pub use statements::{Stmt, affordable};
pub use tokens::{Token, bracket_lead, lex};
