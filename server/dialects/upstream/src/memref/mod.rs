mod access;
pub mod layout;
mod syntax;
mod views;

use reader::{Behaviour, DialectSpec};

use crate::shared::index_list;

pub const DIALECT: DialectSpec = DialectSpec {
    name: "memref",
    tables: &[include_str!("table.json"), include_str!("table.llvm19.json"), include_str!("table.llvm24.json")],
    install,
};

fn install(dialect: &mut Behaviour) {
    dialect.directive("DynamicIndexList", index_list::directive);
    dialect.syntax(&["alloca_scope"], syntax::alloca_scope);
    dialect.syntax(&["dma_start"], syntax::dma_start);
    dialect.syntax(&["generic_atomic_rmw"], syntax::generic_atomic_rmw);
    dialect.syntax(&["prefetch"], syntax::prefetch);
    dialect.syntax(&["transpose"], syntax::transpose);
    // Its format leaves the type and the initial value to C++.
    dialect.amend(&["global"], |def| def.elements = None);
    dialect.syntax(&["global"], syntax::global);
    // LLVM 19 gives it no result, and later releases print it the same way.
    dialect.amend(&["assume_alignment"], |def| {
        def.results.iter_mut().for_each(|result| result.arity = ods::Arity::Optional);
        def.traits.push(ods::Trait::InferTypeOpInterface);
    });
    access::install(dialect);
    views::install(dialect);
    dialect.snippet(&["global"], " @‹name› : ‹type› = dense<‹values›>");
}
