//! Builtin and dialect types.

use std::cell::RefCell;

use ir::{Attr, Container, Quantized, Shaped, Signedness, Sizes, Type, TypeKind};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::{Read, Reader, Written};
use crate::store::Key;
use crate::{AliasValue, codes, counted};

thread_local! {
    /// A model has few distinct types, so most are looked up by their text.
    static SEEN: RefCell<FxHashMap<Box<str>, Type>> = RefCell::default();
}
const MOST_SEEN: usize = 4096;

impl<'a> Reader<'a> {
    pub fn at_type(&self) -> bool {
        let is_type =
            |word| ["tensor", "memref", "vector", "complex", "tuple"].contains(&word) || Type::named(word).is_some();
        matches!(self.peek(), b'!' | b'(') || self.peek_word().is_some_and(is_type)
    }

    pub fn ty(&mut self) -> Read<Written> {
        let start = self.here();
        let ty = self.plain_type()?;
        let span = self.since(start);
        let replaced = self.context.overlay.and_then(|overlay| overlay.get(&span));
        Ok(Written { ty: replaced.cloned().unwrap_or(ty), span: Some(span) })
    }

    /// One or more types, separated by commas.
    pub fn types(&mut self) -> Read<Vec<Written>> {
        self.separated(Self::ty)
    }

    /// One type, or any number in parentheses.
    pub fn result_types(&mut self) -> Read<Vec<Written>> {
        if self.at("(") { self.delimited("(", ")", Self::ty) } else { Ok(vec![self.ty()?]) }
    }

    /// `(inputs) -> results`, or an alias for that.
    pub fn function_type(&mut self) -> Read<(Vec<Written>, Vec<Written>)> {
        if self.peek() == b'!' {
            let Written { ty, span } = self.ty()?;
            let implied = |types: &[Type]| types.iter().cloned().map(Written::from).collect();
            return match ty.signature() {
                Some((inputs, results)) => Ok((implied(inputs), implied(results))),
                None if ty.is_unknown() => Err(super::Stop::Unknown),
                None => self.fault(span.unwrap_or_default(), "expected a function type `(...) -> ...`"),
            };
        }
        let inputs = self.delimited("(", ")", Self::ty)?;
        self.expect("->")?;
        Ok((inputs, self.result_types()?))
    }

    pub(super) fn plain_type(&mut self) -> Read<Type> {
        let Some(text) = self.self_contained_type() else { return self.nested(Self::unseen_type) };
        if let Some(ty) = SEEN.with_borrow(|seen| seen.get(text).cloned()) {
            self.advance(text.len());
            return Ok(ty);
        }
        // Not counted as a level, so that the limit does not depend on what has been seen.
        let (start, levels, faults) =
            (self.here(), (std::mem::take(&mut self.depth), self.height), self.op.faults.len());
        let ty = self.unseen_type();
        (self.depth, self.height) = levels;
        let ty = ty?;
        if self.text_since(start) == text && self.op.faults.len() == faults {
            SEEN.with_borrow_mut(|seen| {
                if seen.len() == MOST_SEEN {
                    seen.clear();
                }
                seen.insert(text.into(), ty.clone());
            });
        }
        Ok(ty)
    }

    /// The text of the type ahead, if it is a word or has only sizes and a word in its brackets.
    fn self_contained_type(&self) -> Option<&'a str> {
        let rest = self.rest();
        let word = rest.bytes().position(|byte| !syntax::is_word_byte(byte) && byte != b'!').unwrap_or(rest.len());
        if rest.as_bytes().get(word) != Some(&b'<') {
            return Some(&rest[..word]).filter(|word| !word.is_empty() && !word.contains('!'));
        }
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'?' || byte == b'*';
        let end = word + 1 + rest.as_bytes()[word + 1..].iter().position(|&byte| !is_plain(byte))?;
        (rest.as_bytes()[end] == b'>').then(|| &rest[..=end])
    }

    fn unseen_type(&mut self) -> Read<Type> {
        let start = self.here();
        match self.peek() {
            b'!' => return self.dialect_type(),
            b'(' => {
                let (inputs, results) = self.function_type()?;
                let spans = |types: &[Written]| types.iter().filter_map(|written| written.span).collect();
                self.last_signature = Some((self.since(start), spans(&inputs), spans(&results)));
                let types = |types: Vec<Written>| types.into_iter().map(|written| written.ty).collect();
                return Ok(Type::function(types(inputs), types(results)));
            }
            _ => {}
        }
        let Some(word) = self.peek_word().filter(|_| self.at_type()) else { return self.expected("a type") };
        self.word();
        match word {
            "tensor" => self.shaped(Container::Tensor).inspect(|ty| {
                if let Some(Attr::Dialect(encoding)) = ty.shaped().and_then(|shaped| shaped.encoding.as_ref()) {
                    self.have_checked(&encoding.name, ty, start);
                }
            }),
            "memref" => self.shaped(Container::MemRef),
            "vector" => self.shaped(Container::Vector),
            "tuple" => Ok(TypeKind::Tuple(self.delimited("<", ">", Self::plain_type)?).into()),
            "complex" => {
                self.expect("<")?;
                let (start, part) = (self.here(), self.plain_type()?);
                if part.is_index() || part.shaped().is_some() || part.complex_part().is_some() {
                    return self
                        .fault(self.since(start), format!("a complex number has integers or floats, not {part}"));
                }
                self.expect(">").map(|()| TypeKind::Complex(part).into())
            }
            _ => Ok(Type::named(word).unwrap_or_default()),
        }
    }

    fn size_separator(&mut self) -> Read<()> {
        if self.peek() != b'x' {
            return self.expected("`x`");
        }
        self.advance(1);
        Ok(())
    }

    fn sizes(&mut self, container: Container) -> Read<(Option<Sizes>, u64)> {
        let is_vector = container == Container::Vector;
        if !is_vector && self.eat("*") {
            return self.size_separator().map(|()| (None, 0));
        }
        let (mut sizes, mut scalable) = (Sizes::new(), 0);
        loop {
            let is_scalable = is_vector && self.eat("[");
            let start = self.here();
            if let Some(digits) = self.digits() {
                let Ok(size) = digits.parse() else {
                    return self.fault(self.since(start), "this size does not fit in 64 bits");
                };
                if is_vector && size == 0 {
                    return self.fault(self.since(start), "the sizes of a vector are positive");
                }
                sizes.push(Some(size));
            } else if !is_vector && self.eat("?") {
                sizes.push(None);
            } else {
                return Ok((Some(sizes), scalable));
            }
            if is_scalable {
                self.expect("]")?;
                scalable |= 1u64.checked_shl(sizes.len() as u32 - 1).unwrap_or(0);
            }
            self.size_separator()?;
        }
    }

    fn shaped(&mut self, container: Container) -> Read<Type> {
        self.expect("<")?;
        let (sizes, scalable) = self.sizes(container)?;
        let start = self.here();
        let element = self.plain_type()?;
        let is_compound = element.shaped().is_some() || element.complex_part().is_some();
        if is_compound && container == Container::Vector {
            return self.fault(self.since(start), format!("a vector cannot hold {element}"));
        }
        if element.is_tensor() || element.is_none() || element.tuple().is_some() || element.signature().is_some() {
            return self.fault(self.since(start), format!("{element} cannot be an element type"));
        }
        let mut shaped = Shaped { container, sizes, element, scalable, encoding: None, memory_space: None };
        // A tensor has an encoding at most, and a vector nothing.
        let takes_more = |shaped: &Shaped| {
            container == Container::MemRef || container == Container::Tensor && shaped.encoding.is_none()
        };
        while takes_more(&shaped) && self.eat(",") {
            let (start, attr) = (self.here(), self.attr()?);
            let axes = match &attr {
                _ if container != Container::MemRef => None,
                Attr::AffineMap(map) => Some(map.dims),
                Attr::Strided { strides, .. } => Some(strides.len()),
                _ => None,
            };
            let rank = shaped.sizes.as_ref().map(Sizes::len);
            if let Some(axes) = axes.filter(|axes| Some(*axes) != rank) {
                let rank = rank.map_or("no rank".to_owned(), |rank| format!("rank {rank}"));
                let message = format!("the layout is for {}, but the memref has {rank}", counted(axes, "axis"));
                return self.fault(self.since(start), message);
            }
            match attr {
                attr if container == Container::Tensor => shaped.encoding = Some(attr),
                Attr::AffineMap(map) if map.is_identity() => {}
                Attr::Int(0, _) => {}
                layout @ (Attr::AffineMap(_) | Attr::Strided { .. }) => shaped.encoding = Some(layout),
                attr => shaped.encoding = shaped.memory_space.replace(attr).or(shaped.encoding.take()),
            }
        }
        self.expect(">").map(|()| shaped.into())
    }

    /// `!name` or `#name`: what the alias stands for, or else the name and body of a dialect's type or attribute.
    pub(super) fn sigil_name(&mut self) -> Read<Result<AliasValue, (&'a str, Option<&'a str>)>> {
        let (start, sigil) = (self.here(), self.peek());
        let Some(name) = self.name(sigil) else { return self.fault(self.next_span(), "expected a name behind this") };
        if self.peek() == b'<' && self.is_adjacent() {
            return Ok(Err((&name[1..], Some(self.balanced()?))));
        }
        if name.contains('.') {
            return Ok(Err((&name[1..], None)));
        }
        self.context.used_aliases.borrow_mut().push(Key::alias(name));
        let Some(alias) = self.context.aliases.by_name.get(name) else {
            let span = self.since(start);
            self.complain(codes::ALIAS, span, format!("the alias {name} is not defined"));
            return Ok(Ok(AliasValue::unknown(name)));
        };
        self.expansion = self.expansion.saturating_add(alias.weight);
        self.reach(self.depth + alias.height)?;
        Ok(Ok(alias.value.clone()))
    }

    fn dialect_type(&mut self) -> Read<Type> {
        let (start, mut at_body) = (self.here(), self.cursor);
        at_body.name(b'!');
        let (name, body) = match self.sigil_name()? {
            Ok(AliasValue::Type(ty)) => return Ok(ty),
            Ok(AliasValue::Attr(_)) => return Ok(Type::UNKNOWN),
            Err(parts) => parts,
        };
        let quantized = body.filter(|_| name == "quant.uniform").and_then(|body| {
            let behind = std::mem::replace(&mut self.cursor, at_body);
            let quantized = self.attempt(|reader| reader.quantized(body));
            self.cursor = behind;
            quantized
        });
        let opaque = || TypeKind::Dialect { name: name.into(), body: body.map(SmolStr::from) };
        let ty = quantized.map_or_else(opaque, TypeKind::Quantized).into();
        self.have_checked(name, &ty, start);
        Ok(ty)
    }

    /// Lets the dialect of `name` look at the type that has been read since `start`.
    fn have_checked(&mut self, name: &str, ty: &Type, start: syntax::Span) {
        let find = self.context.registry.dialect_of(name).and_then(|dialect| dialect.type_fault);
        if let Some((constraint, message)) = find.and_then(|find| find(ty)) {
            self.complain(constraint, self.since(start), message);
        }
    }

    /// `<i8<-127:127>:f32:0, {0.5:1, 0.25}>`
    fn quantized(&mut self, body: &str) -> Read<Quantized> {
        self.expect("<")?;
        let word = self.word().unwrap_or("");
        let width =
            word.trim_start_matches(['i', 'u', 's']).parse::<u32>().ok().filter(|width| (1..=32).contains(width));
        let Some(width) = width else { return self.expected("a storage type") };
        let is_unsigned = word.starts_with('u');
        let signedness = if is_unsigned { Signedness::Unsigned } else { Signedness::Signless };
        let mut storage_range = None;
        if self.eat("<") {
            let least = self.int()?;
            self.expect(":")?;
            let full = if is_unsigned { (0, (1 << width) - 1) } else { (-(1 << (width - 1)), (1 << (width - 1)) - 1) };
            storage_range = Some((least, self.int()?)).filter(|range| *range != full);
            self.expect(">")?;
        }
        self.expect(":")?;
        let expressed = self.plain_type()?;
        let axis = if self.eat(":") { Some(self.int()?) } else { None };
        self.expect(",")?;
        let parameter = |reader: &mut Self| Ok((reader.float()?, if reader.eat(":") { reader.int()? } else { 0 }));
        let parameters = if axis.is_some() { self.delimited("{", "}", parameter)? } else { vec![parameter(self)?] };
        self.expect(">")?;
        let storage = TypeKind::Integer { width, signedness }.into();
        Ok(Quantized { storage, storage_range, expressed, axis, parameters, spelling: body.into() })
    }
}
