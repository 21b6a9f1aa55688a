//! Products that an equation such as `ij,jk->ik` describes. A fault comes as its message.

use std::collections::BTreeMap;

use ir::{Dim, Shape};
use itertools::Itertools;
use rules::{Value, broadcast_sizes, counted};

/// The subscripts of one tensor.
pub struct Term {
    letters: Vec<char>,
    /// How many letters stand before `...`.
    ellipsis: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Subscript {
    Letter(char),
    /// One of the axes that `...` stands for.
    Elided(usize),
}

impl std::fmt::Display for Subscript {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Subscript::Letter(letter) => write!(f, "`{letter}`"),
            Subscript::Elided(axis) => write!(f, "axis {axis} of `...`"),
        }
    }
}

impl Term {
    fn parse(text: &str) -> Result<Term, String> {
        let letters = text.replacen("...", "", 1).chars().collect_vec();
        match letters.iter().find(|letter| !letter.is_ascii_alphabetic()) {
            Some(other) => {
                Err(format!("a term is made of letters and at most one `...`, so `{other}` is out of place"))
            }
            None => Ok(Term { letters, ellipsis: text.find("...") }),
        }
    }

    fn subscripts(&self, elided: usize) -> Vec<Subscript> {
        let mut subscripts = self.letters.iter().copied().map(Subscript::Letter).collect_vec();
        if let Some(at) = self.ellipsis {
            subscripts.splice(at..at, (0..elided).map(Subscript::Elided));
        }
        subscripts
    }
}

/// The terms of the inputs, and that of the output.
pub fn parse(equation: &str, input_count: usize) -> Result<(Vec<Term>, Term), String> {
    let equation = equation.replace(' ', "");
    let (left, right) = equation.split_once("->").map_or((&*equation, None), |(left, right)| (left, Some(right)));
    let inputs: Vec<_> = left.split(',').map(Term::parse).try_collect()?;
    if inputs.len() != input_count {
        let (terms, inputs) = (counted(inputs.len(), "term"), counted(input_count, "input"));
        return Err(format!("the equation has {terms}, but the op has {inputs}"));
    }
    let counts = inputs.iter().flat_map(|term| term.letters.iter().copied()).counts();
    let Some(output) = right.map(Term::parse).transpose()? else {
        let letters = counts.into_iter().filter(|(_, count)| *count == 1).map(|(letter, _)| letter).sorted().collect();
        return Ok((inputs, Term { letters, ellipsis: Some(0) }));
    };
    if let Some(twice) = output.letters.iter().duplicates().next() {
        return Err(format!("the output has `{twice}` twice"));
    }
    match output.letters.iter().find(|letter| !counts.contains_key(letter)) {
        Some(stray) => Err(format!("the output has `{stray}`, which no input has")),
        None => Ok((inputs, output)),
    }
}

/// How many axes `...` stands for. `Ok(None)`: that is not known.
fn elided_rank(terms: &[Term], inputs: &[Value]) -> Result<Option<usize>, String> {
    let mut elided = terms.iter().all(|term| term.ellipsis.is_none()).then_some(0);
    for (term, input, rank) in terms.iter().zip(inputs).filter_map(|(term, input)| Some((term, input, input.rank()?))) {
        let rest = rank.checked_sub(term.letters.len()).filter(|rest| *rest == 0 || term.ellipsis.is_some());
        let rest = rest.ok_or_else(|| {
            format!("{input} has rank {rank}, but its term has {}", counted(term.letters.len(), "letter"))
        })?;
        if term.ellipsis.is_some() && *elided.get_or_insert(rest) != rest {
            return Err(format!(
                "`...` stands for {} of {input}, but for {} before",
                counted(rest, "axis"),
                elided.unwrap_or(0)
            ));
        }
    }
    Ok(elided)
}

/// `Ok(None)`: a rank that matters is not known.
pub fn output_shape(terms: &[Term], output: &Term, inputs: &[Value]) -> Result<Option<Shape>, String> {
    let Some(elided) = elided_rank(terms, inputs)? else { return Ok(None) };
    if elided > 0 && output.ellipsis.is_none() {
        return Err(format!("`...` stands for {}, so the output needs it too", counted(elided, "axis")));
    }
    let mut sizes = BTreeMap::<Subscript, Dim>::new();
    for (term, input) in terms.iter().zip(inputs) {
        let mut own = BTreeMap::<Subscript, Dim>::new();
        for (axis, subscript) in term.subscripts(elided).into_iter().enumerate() {
            let (size, earlier) = (input.dim(axis), own.remove(&subscript).unwrap_or_default());
            if earlier.differs(&size) {
                return Err(format!("{subscript} is both {earlier} and {size} in {input}"));
            }
            own.insert(subscript, earlier.best(&size));
        }
        for (subscript, size) in own {
            let (size, known) = (size.named(input), sizes.entry(subscript).or_insert(1.into()));
            *known = broadcast_sizes(&size, known)
                .ok_or_else(|| format!("{subscript} is both {} and {}", known.explained(), size.explained()))?;
        }
    }
    Ok(Some(output.subscripts(elided).iter().map(|subscript| sizes.remove(subscript).unwrap_or_default()).collect()))
}

/// The sizes of the letters that the output lacks.
pub fn summed_sizes(terms: &[Term], output: &Term, inputs: &[Value]) -> Option<Shape> {
    let letters = terms.iter().flat_map(|term| &term.letters).filter(|letter| !output.letters.contains(letter));
    let summed = Term { letters: letters.copied().unique().collect(), ellipsis: Some(0) };
    let shape = output_shape(terms, &summed, inputs).ok()??;
    Some(shape[shape.len() - summed.letters.len()..].into())
}
