//! The spellings that LLVM's dialect leaves to C++.

mod branches;
mod calls;
mod instructions;
mod symbols;
mod types;

use ir::Attr;
use reader::{Behaviour, Reader};

pub fn install(dialect: &mut Behaviour) {
    types::install(dialect);
    dialect.amend(&["inline_asm", "mlir.ifunc"], |def| {
        for attribute in &mut def.attributes {
            // The default of these enums is spelt as nothing.
            attribute.cases.retain(|(case, _)| !case.is_empty());
            if attribute.name == "tail_call_kind" {
                attribute.syntax = ods::AttrSyntax::Body("llvm.tailcallkind".into());
            }
        }
    });
    dialect.syntax(&["func"], symbols::function);
    dialect.syntax(&["mlir.global"], symbols::global);
    dialect.syntax(&["mlir.alias"], symbols::alias);
    dialect.directive("LLVMLinkage", symbols::linkage);
    dialect.syntax(&["call"], calls::call);
    dialect.syntax(&["invoke"], calls::invoke);
    dialect.syntax(&["call_intrinsic"], calls::intrinsic);
    dialect.directive("OpBundles", |r, _| calls::bundles(r));
    dialect.syntax(&["alloca"], instructions::alloca);
    dialect.syntax(&["icmp", "fcmp"], instructions::comparison);
    dialect.syntax(&["landingpad"], instructions::landing_pad);
    dialect.directive("GEPIndices", instructions::indices);
    dialect.directive("OverflowFlags", instructions::overflow_flags);
    dialect.directive("LLVMOpAttrs", |r, _| r.attr_dict());
    // These read nothing: the rule of the op finds the type.
    dialect.directive("InsertExtractValueElementType", |_, _| Ok(()));
    dialect.directive("ShuffleType", |_, _| Ok(()));
    dialect.directive("SwitchOpCases", branches::switch_cases);
    dialect.directive("IndirectBrOpSucessors", branches::indirect_destinations);
}

/// Takes the next word as the case of the attribute `name`, if `is_case` says so.
fn optional_case(r: &mut Reader<'_>, name: &str, is_case: impl Fn(&str) -> bool) -> bool {
    let start = r.here();
    let Some(word) = r.peek_word().filter(|word| is_case(word)) else { return false };
    r.word();
    r.set_attr(name, Attr::Keyword(word.into()), start);
    true
}

/// Each release adds calling conventions, and names all of them like this.
fn calling_convention(r: &mut Reader<'_>) -> bool {
    optional_case(r, "CConv", |word| word.ends_with("cc") || word.starts_with("cc_"))
}
