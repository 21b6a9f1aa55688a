mod masking;
mod memory;
mod parts;
mod products;
mod reshapes;
mod syntax;

use ir::{Container, Shaped, Type};
use ods::{Measure, Predicate, TypeClass};
use reader::{Behaviour, DialectSpec};

use crate::shared::index_list;

pub const DIALECT: DialectSpec = DialectSpec {
    name: "vector",
    tables: &[include_str!("table.json"), include_str!("table.llvm19.json"), include_str!("table.llvm24.json")],
    install,
};

fn install(dialect: &mut Behaviour) {
    dialect.directive("DynamicIndexList", index_list::directive);
    dialect.syntax(&["contract"], syntax::contract);
    dialect.syntax(&["mask"], syntax::mask);
    dialect.syntax(&["outerproduct"], syntax::outerproduct);
    dialect.syntax(&["transfer_read"], syntax::transfer_read);
    dialect.syntax(&["transfer_write"], syntax::transfer_write);
    dialect.syntax(&["warp_execute_on_lane_0"], syntax::warp_execute);
    // From LLVM 23 on it counts in integers too.
    dialect.amend(&["step"], |def| {
        let counter = Predicate::Any(vec![Predicate::Type("index".into()), integer_of_a_byte_or_more()]);
        let parts = [Predicate::Is(TypeClass::Vector), Predicate::Within(Measure::Rank, Some(1), Some(1))];
        let vector = Predicate::All([&parts[..], &[Predicate::Element(counter.into())]].concat());
        def.results.iter_mut().for_each(|result| result.predicate = vector.clone().into());
    });
    for install in [masking::install, memory::install, parts::install, products::install, reshapes::install] {
        install(dialect);
    }
}

fn integer_of_a_byte_or_more() -> Predicate {
    Predicate::All(vec![Predicate::Is(TypeClass::Signless), Predicate::Within(Measure::Width, Some(8), None)])
}

/// One axis of a vector. A scalable one is that many times a factor of the machine.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Axis {
    size: i64,
    is_scalable: bool,
}

impl std::fmt::Display for Axis {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.is_scalable { write!(f, "[{}]", self.size) } else { self.size.fmt(f) }
    }
}

/// Only so many axes can be marked as scalable.
const MOST_AXES: usize = 64;

/// `None` unless it is a vector.
fn axes_of(ty: &Type) -> Option<Vec<Axis>> {
    let vector = ty.shaped().filter(|shaped| shaped.container == Container::Vector)?;
    let sizes = vector.sizes.as_ref().filter(|sizes| sizes.len() <= MOST_AXES)?;
    let axis =
        |(at, size): (usize, &Option<i64>)| Some(Axis { size: (*size)?, is_scalable: vector.scalable >> at & 1 == 1 });
    sizes.iter().enumerate().map(axis).collect()
}

fn vector_of(axes: &[Axis], element: &Type) -> Type {
    let scalable = axes.iter().take(MOST_AXES).enumerate().map(|(at, axis)| u64::from(axis.is_scalable) << at).sum();
    let sizes = Some(axes.iter().map(|axis| Some(axis.size)).collect());
    let (container, element) = (Container::Vector, element.clone());
    Shaped { container, sizes, element, scalable, encoding: None, memory_space: None }.into()
}

/// With no axes left, the element itself.
fn vector_or_scalar(axes: &[Axis], element: &Type) -> Type {
    if axes.is_empty() { element.clone() } else { vector_of(axes, element) }
}
