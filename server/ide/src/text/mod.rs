//! The file as statements and tokens. None of this needs a check or a known dialect, so it holds beside any error.

mod caret;
mod heads;
mod statements;
mod tokens;

pub(crate) use caret::Caret;
pub(crate) use statements::{Stmt, affordable};
pub(crate) use tokens::{Token, bracket_lead, lex};
