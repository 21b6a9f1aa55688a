//! Tells apart the types of a project's own dialects, whose bodies only C++ can read.

use ir::{Type, TypeKind};
use itertools::{EitherOrBoth, Itertools};

use crate::Registry;

impl Registry {
    /// As [`Type::differs`], with what dialect files say of their types.
    pub fn tells_apart(&self, a: &Type, b: &Type) -> bool {
        a.same(b).map_or_else(|| self.differ_as_declared(a, b), |same| !same)
    }

    fn differ_as_declared(&self, a: &Type, b: &Type) -> bool {
        let (TypeKind::Dialect { name, body, .. }, TypeKind::Dialect { name: other, body: other_body, .. }) =
            (a.kind(), b.kind())
        else {
            return false;
        };
        let is_declared =
            |name: &str| self.dialect_of(name).is_some_and(|dialect| dialect.syntax.types.contains_key(name));
        let bodies = body.as_ref().zip(other_body.as_ref());
        is_declared(name) && is_declared(other) && (name != other || bodies.is_some_and(|(a, b)| bodies_differ(a, b)))
    }
}

/// A dialect may have several spellings of one body. Two that are alike but for sizes or builtin types are not such.
fn bodies_differ(a: &str, b: &str) -> bool {
    let is_size = |token: &str| token == "?" || token.parse::<u64>().is_ok_and(|size| size.to_string() == token);
    let is_builtin = |token: &str| Type::named(token).is_some();
    let mut unequal =
        tokens(a).zip_longest(tokens(b)).filter(|pair| !matches!(pair, EitherOrBoth::Both(a, b) if a == b)).peekable();
    unequal.peek().is_some()
        && unequal
            .all(|pair| pair.both().is_some_and(|(a, b)| is_size(a) && is_size(b) || is_builtin(a) && is_builtin(b)))
}

/// `4x?xf32` is `4`, `?` and `f32`.
fn tokens(body: &str) -> impl Iterator<Item = &str> {
    let mut rest = body;
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let first = rest.chars().next()?;
        let is_size = first == '?' || first.is_ascii_digit() && !rest.starts_with("0x");
        let ends_word = |c: char| !(c.is_alphanumeric() || "_.?".contains(c)) || is_size && c == 'x';
        let (token, after) = rest.split_at(rest.find(ends_word).unwrap_or(rest.len()).max(first.len_utf8()));
        rest = after.strip_prefix('x').filter(|_| is_size).unwrap_or(after);
        Some(token)
    })
}

#[cfg(test)]
mod tests {
    use super::bodies_differ;

    #[test]
    fn bodies_differ_only_in_sizes_and_builtin_types() {
        for (a, b) in [("[2,3],f32", "[3, 2], f32"), ("[?],f32", "[4],f32"), ("4x?xf32", "4x?xi32"), ("é, 1", "é, 2")]
        {
            assert!(bodies_differ(a, b), "{a} and {b}");
        }
        let spellings = [
            ("2,f32", "2, f32"),
            ("int", "!torch.int"),
            ("4 x f32", "8 x f32, stride=0"),
            ("0x10", "16"),
            ("1.0", "1"),
            ("07", "7"),
        ];
        for (a, b) in spellings {
            assert!(!bodies_differ(a, b), "{a} and {b}");
        }
    }
}
