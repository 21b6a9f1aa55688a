//! Gives the arguments of a function other sizes, and makes each `?` static that follows from them.

mod function;

use analysis::Analysis;
use ir::{Dim, Sizes, Symbol};
use itertools::Itertools;
use rules::{Bindings, Finding, Value, codes, pinned};

use crate::carry::Trial;
use crate::{Carried, Reach};
use function::Function;

#[derive(Clone, Debug, Default)]
pub struct Specialization {
    /// Left out, it is `main`, or the only public one.
    pub function: Option<String>,
    /// By the argument's name. A `?` leaves an axis as it is.
    pub shapes: Vec<(String, Sizes)>,
    /// Sizes that the model names, such as `batch`.
    pub named_sizes: Vec<(String, i64)>,
}

pub enum Refusal {
    /// What was asked for does not fit the file.
    Request(String),
    Conflicts(Vec<Finding>),
}

/// The first few, for a message.
fn listed(names: impl Iterator<Item = String>) -> String {
    const MOST: usize = 8;
    names.take(MOST + 1).enumerate().map(|(at, name)| if at < MOST { name } else { "...".to_owned() }).join(", ")
}

/// The file must be fully checked.
pub fn specialize(analysis: &Analysis, wanted: &Specialization) -> Result<Carried, Refusal> {
    let function = Function::find(analysis, wanted.function.as_deref())?;
    let mut sizes: Vec<_> = function.arguments.iter().map(|argument| argument.ty.sizes().map(Sizes::from)).collect();
    let mut bindings = named_bindings(&function, &wanted.named_sizes)?;
    let mut given = Vec::new();
    for (name, shape) in &wanted.shapes {
        let place = function.argument(name)?;
        let argument = &function.arguments[place];
        if given.contains(&place) {
            return Err(Refusal::Request(format!("{argument} is given two shapes")));
        }
        given.push(place);
        sizes[place] = Some(overridden(argument, shape)?);
        bind(argument, shape, &mut bindings)?;
    }
    follow_demands(&function.demands, &mut bindings);
    let mut retypes = Vec::new();
    for (place, (argument, sizes)) in function.arguments.iter().zip(sizes).enumerate() {
        let Some(sizes) = sizes else { continue };
        let size = |(axis, size): (usize, &ir::Size)| size.or_else(|| pinned(&argument.dim(axis), &bindings));
        let ty = argument.ty.with_sizes(Some(sizes.iter().enumerate().map(size).collect()));
        let spans = [argument.type_span, function.inputs[place].type_span].into_iter().flatten().dedup();
        retypes.extend(spans.filter(|_| ty != argument.ty || given.contains(&place)).map(|span| (span, ty.clone())));
    }
    // The other symbols are the function's own, and its arguments now have their values.
    bindings.retain(|symbol, _| symbol.kind.is_named());
    let mut trial = Trial::new(analysis, Reach::Pinned(bindings), &|| true);
    if let Some(argument) = function.arguments.first() {
        trial.visit(analysis.section(argument.span.window).0.iter().map(|window| window.id));
    }
    let conflicts = trial.attempt(&retypes, &[]).unwrap_or_default();
    let carried = trial.finish(conflicts);
    if carried.conflicts.is_empty() { Ok(carried) } else { Err(Refusal::Conflicts(carried.conflicts)) }
}

fn overridden(argument: &Value, shape: &Sizes) -> Result<Sizes, Refusal> {
    match argument.ty.sizes() {
        _ if argument.ty.shaped().is_none() => {
            Err(Refusal::Request(format!("{argument} is {}, which has no shape", argument.ty)))
        }
        Some(old) if old.len() != shape.len() => Err(Refusal::Request(format!(
            "{argument} is {}, of rank {}, but its new shape has rank {}",
            argument.ty,
            old.len(),
            shape.len()
        ))),
        Some(old) => Ok(shape.iter().zip(old).map(|(new, old)| new.or(*old)).collect()),
        None => Ok(shape.clone()),
    }
}

fn named_bindings(function: &Function, named_sizes: &[(String, i64)]) -> Result<Bindings, Refusal> {
    let of_arguments = function.arguments.iter().flat_map(|argument| argument.shape().into_iter().flatten());
    let demanded = function.demands.iter().flat_map(|(a, b)| [a.clone(), b.clone()]);
    let symbols = of_arguments.chain(demanded).flat_map(|size| size.symbols().into_iter().cloned().collect_vec());
    let known: Vec<Symbol> = symbols.filter(|symbol| symbol.kind.is_named()).unique().collect();
    let binding = |(name, value): &(String, i64)| {
        let symbol = known.iter().find(|symbol| symbol.name == name).ok_or_else(|| {
            let names = listed(known.iter().map(|symbol| symbol.name.to_string()));
            let names = if names.is_empty() { "none" } else { &names };
            Refusal::Request(format!("@{} has no size that is named `{name}`: it names {names}", function.name))
        })?;
        Ok((symbol.clone(), *value))
    };
    named_sizes.iter().map(binding).collect()
}

fn bind(argument: &Value, shape: &Sizes, bindings: &mut Bindings) -> Result<(), Refusal> {
    for (axis, size) in shape.iter().enumerate() {
        let own = argument.dim(axis);
        let Some((symbol, size)) = own.as_symbol().zip(*size) else { continue };
        if let Some(other) = bindings.insert(symbol.clone(), size).filter(|other| *other != size) {
            let message = format!("axis {axis} of {argument} is {own}, which cannot be both {other} and {size}");
            return Err(Refusal::Conflicts(vec![Finding::new(codes::MISMATCH, argument.at(), message)]));
        }
    }
    Ok(())
}

/// Binds the symbols that must equal those which are bound.
fn follow_demands(demands: &[(Dim, Dim)], bindings: &mut Bindings) {
    loop {
        let count = bindings.len();
        for sizes in demands {
            let [a, b] = [&sizes.0, &sizes.1].map(|size| size.substitute(|own| Some((*bindings.get(own)?).into())));
            bindings.extend(a.solve(&b).and_then(|(symbol, value)| Some((symbol, value.value()?))));
        }
        if bindings.len() == count {
            return;
        }
    }
}
