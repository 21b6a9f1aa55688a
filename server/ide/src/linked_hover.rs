//! What a hover says of causes and costs, with links: the source stack, where sizes come from, and what an op costs.

use analysis::{Name, NameKind, Stmt, Token};
use ir::{Dim, Shape, Symbol, SymbolKind};
use itertools::Itertools;
use rules::{Span, Value};

use crate::inference::Known;
use crate::markdown::code;
use crate::{File, Frame, Hover, SourceLink};

const MOST_SYMBOLS: usize = 8;

/// What a link leads to.
#[derive(Clone, Copy, Debug)]
pub enum Target<'a> {
    Source(&'a SourceLink),
    /// A place in this file.
    Offset(usize),
}

type Linker<'a> = &'a dyn Fn(Target<'_>) -> Option<String>;

fn linked(text: impl ToString, url: Option<String>) -> String {
    let is_safe = |url: &String| !url.contains(|c: char| c.is_whitespace() || "<>\\".contains(c));
    match url.filter(is_safe) {
        Some(url) => format!("[{}]({})", code(text), url.replace('(', "%28").replace(')', "%29")),
        None => code(text),
    }
}

impl File {
    /// [`File::hover`], and what leads further. `link` gives the URL of a place.
    pub fn linked_hover(&self, offset: usize, link: Linker<'_>) -> Option<Hover> {
        let Hover { range, markdown } = self.hover(offset)?;
        let at = self.analysis.document().locate(offset);
        let definition = match self.analysis.name_at(at) {
            Some((name, span)) if matches!(name.kind, NameKind::Value | NameKind::Symbol) => {
                self.analysis.known_definition_of(name, span)
            }
            Some(_) => None,
            None => self.analysis.statement_at(at).map(|own| own.op_name().span).filter(|name| name.contains(at)),
        };
        let mut parts = vec![markdown];
        if let Some((name, statement)) = definition.and_then(|name| Some((name, self.analysis.statement_at(name)?))) {
            if self.analysis.document().text(name).starts_with('%') && name.start >= statement.name_start {
                let argument = self.argument_parts(name, statement, &parts[0], link);
                parts.extend(argument.into_iter().flatten());
            } else if statement.is_head() {
                parts.extend(self.op_parts(statement, link));
            }
        }
        Some(Hover { range, markdown: parts.join("\n\n") })
    }

    fn op_parts(&self, head: Stmt<'_>, link: Linker<'_>) -> Vec<String> {
        let Some(op) = self.inspect_op(head) else { return Vec::new() };
        let shapes = Known::results(&op).filter(|known| known.symbolic_shape().is_some()).filter_map(|own| own.shape());
        let ints = op.results.iter().filter_map(|result| result.facts.as_ref()?.ints.clone());
        let sizes = shapes.flatten().chain(ints.flatten()).collect_vec();
        let location = self.location_at(self.analysis.range(op.span).start);
        let frame = |Frame { link: source, name }: &Frame| {
            let place = linked(format_args!("{}:{}", source.path, source.line), link(Target::Source(source)));
            format!("\n- {place}{}", name.as_ref().map_or_else(String::new, |name| format!(" in {}", code(name))))
        };
        let name = location.name.as_ref().map_or_else(String::new, |name| format!(" {}", code(name)));
        let stack = format!("From{name}{}", location.frames.iter().map(frame).join(""));
        let has_location = location.name.is_some() || !location.frames.is_empty();
        let parts =
            [self.symbol_links(&sizes, op.span, link), self.cost_line(head, &op), has_location.then_some(stack)];
        parts.into_iter().flatten().collect()
    }

    fn argument_parts(&self, name: Span, statement: Stmt<'_>, said: &str, link: Linker<'_>) -> Option<Vec<String>> {
        let argument = self.analysis.inspect(name.window).arguments.into_iter().find(|own| own.span == name)?;
        let own = argument.shape().filter(|_| !argument.ty.has_static_shape())?;
        let learned = self.carried_shape(&argument, statement).or_else(|| self.shape_at_last_use(&argument, statement));
        let shape = learned.filter(|shape| shape.len() == own.len()).unwrap_or(own);
        let text = format!("Shape: {}", code(shape.iter().map(Dim::bracketed).join(" x ")));
        let text = Some(text).filter(|text| !said.contains(text));
        Some([text, self.symbol_links(&shape, name, link)].into_iter().flatten().collect())
    }

    /// Where a loop's result has a size of its initial value, each round has it too.
    fn carried_shape(&self, argument: &Value, statement: Stmt<'_>) -> Option<Shape> {
        let head = self.analysis.head_of(statement).or_else(|| self.analysis.enclosing_heads(argument.span).next())?;
        let op = self.inspect_op(head)?;
        let mut places =
            op.regions.iter().map(|region| region.args.iter().rev().position(|own| own.span == argument.span));
        let from_end = places.find_map(|place| place)?;
        let (initial, result) = (op.operands.iter().nth_back(from_end)?, op.results.iter().nth_back(from_end)?);
        (initial.ty == argument.ty && result.ty == argument.ty).then_some(())?;
        let lasting = |(axis, own): (usize, Dim)| match initial.dim(axis).same(&result.dim(axis)) {
            Some(true) => initial.dim(axis),
            _ => own,
        };
        Some(argument.shape()?.into_iter().enumerate().map(lasting).collect())
    }

    /// The ops of a region teach what its arguments' sizes are, as JAX's assertions do.
    fn shape_at_last_use(&self, argument: &Value, statement: Stmt<'_>) -> Option<Shape> {
        // Its uses are known only when all is checked, and a hover does not wait for that.
        (self.analysis.stale_windows() == 0).then_some(())?;
        let name = Name { kind: NameKind::Value, text: argument.name.get(1..)? };
        let is_direct =
            |at: &Span| self.analysis.enclosing_heads(*at).next().is_some_and(|own| own.span() == statement.span());
        let uses = self.analysis.mentions(name, argument.span, None).into_iter().filter(|own| !own.is_definition);
        let last = uses.rev().map(|mention| mention.span).take(MOST_SYMBOLS).find(is_direct)?;
        let ops = self.analysis.inspect(last.window).ops;
        ops.iter().flat_map(|op| &op.operands).find(|operand| operand.span.contains(last))?.shape()
    }

    fn symbol_links(&self, sizes: &[Dim], at: Span, link: Linker<'_>) -> Option<String> {
        let symbols = sizes.iter().flat_map(Dim::symbols).unique().take(MOST_SYMBOLS);
        let origins = symbols.filter_map(|symbol| Some((symbol, self.origin_of(symbol, at)?)));
        let offset = |origin: Span| Target::Offset(self.analysis.range(origin).start);
        let links =
            origins.filter(|(_, origin)| *origin != at).map(|(symbol, origin)| linked(symbol, link(offset(origin))));
        let links = links.collect_vec();
        (!links.is_empty()).then(|| format!("Sizes from {}", links.join(", ")))
    }

    /// The value that a symbol is named after, or the first string of the function that has the model's name for it.
    fn origin_of(&self, symbol: &Symbol, at: Span) -> Option<Span> {
        let name = symbol.name.split('#').next()?;
        let earlier = self.analysis.outward(at, |window| window.text.contains(name));
        let in_function = earlier
            .take_while_inclusive(|(own, encloses)| !(*encloses && own.is_head() && self.analysis.is_isolated(*own)));
        let mut statements = in_function.map(|(own, _)| own).filter(|own| own.text().contains(name));
        let find = |statement: Stmt<'_>, is_meant: &dyn Fn(&Token<'_>) -> bool| {
            statement.tokens().into_iter().find(|token| is_meant(token)).map(|token| token.span)
        };
        if symbol.kind != SymbolKind::Named {
            let mention = statements.find_map(|own| find(own, &|token| token.text == name))?;
            return self.analysis.known_definition_of(Name { kind: NameKind::Value, text: name.get(1..)? }, mention);
        }
        let names_it = |token: &Token<'_>| {
            token.string().is_some_and(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_').contains(&name))
        };
        let first = statements.filter_map(|own| find(own, &names_it)).last();
        // An argument stands before the ops that name its sizes.
        first.or_else(|| {
            let head = self.analysis.statement_at(at).filter(|head| head.opens_region)?;
            self.analysis.region_of(head, |window| window.text.contains(name)).find_map(|own| find(own, &names_it))
        })
    }
}
