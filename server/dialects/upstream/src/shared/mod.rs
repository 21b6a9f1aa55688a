//! Shape arithmetic that dialects have in common. Broadcasting is a trait too, so it lives in [`rules::Cx::broadcast`].

pub mod axes;
pub mod clauses;
pub mod contents;
pub mod costs;
pub mod destination;
pub mod einsum;
pub mod flow;
pub mod index_list;
pub mod indices;
pub mod operands;
pub mod pack;
pub mod range;
pub mod reassociation;
pub mod refit;
pub mod reshape;
pub mod reverse;
pub mod slice;
pub mod subview;
pub mod window;
