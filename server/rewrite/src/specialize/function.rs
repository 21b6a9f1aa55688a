//! Finds the function whose arguments get other sizes.

use analysis::Analysis;
use ir::{Attr, Dim};
use itertools::Itertools;
use rules::{Op, Value};
use smol_str::SmolStr;

use super::{Refusal, listed};

pub(super) struct Function {
    pub name: SmolStr,
    is_public: bool,
    /// As its body has them.
    pub arguments: Vec<Value>,
    /// As its signature has them. The generic form writes the types twice.
    pub inputs: Vec<Value>,
    /// The pairs of sizes that its body needs to be equal.
    pub demands: Vec<(Dim, Dim)>,
}

impl Function {
    fn of(op: &Op<'_>) -> Option<Function> {
        let (inputs, _) = op.signature()?;
        let body = op.region(0).filter(|body| body.block_count != Some(0) && body.args.len() == inputs.len())?;
        Some(Function {
            name: op.attr("sym_name").and_then(Attr::as_str)?.into(),
            is_public: op.case("sym_visibility").is_none_or(|visibility| visibility == "public"),
            arguments: body.args.clone(),
            inputs,
            demands: body.demands.clone(),
        })
    }

    /// The one of this name; else `main`, the only public one or the only one.
    pub fn find(analysis: &Analysis, name: Option<&str>) -> Result<Function, Refusal> {
        let of_window = |id| analysis.inspect(id).ops.iter().filter_map(Function::of).collect_vec();
        let mut all = analysis.document().windows().iter().flat_map(|window| of_window(window.id)).collect_vec();
        let names = listed(all.iter().map(|function| format!("@{}", function.name)).unique());
        let wanted = name.map_or("main", |name| name.trim_start_matches('@'));
        if name.is_some() || all.iter().any(|function| function.name == wanted) {
            all.retain(|function| function.name == wanted);
        } else if all.iter().any(|function| function.is_public) {
            all.retain(|function| function.is_public);
        }
        let is_ambiguous = all.len() > 1 && all.iter().all(|function| function.name == all[0].name);
        all.into_iter().exactly_one().map_err(|mut found| {
            Refusal::Request(match found.next() {
                None if names.is_empty() => "the file has no function with a body".to_owned(),
                None => format!("there is no function @{wanted} with a body: the file has {names}"),
                Some(first) if is_ambiguous => format!("the file has several functions @{}", first.name),
                Some(_) => format!("say which function is meant: the file has {names}"),
            })
        })
    }

    /// The place of the argument of this name. Where none is so named, `arg2` is the third.
    pub fn argument(&self, name: &str) -> Result<usize, Refusal> {
        let name = name.trim_start_matches('%');
        let named = self.arguments.iter().position(|argument| argument.name.strip_prefix('%') == Some(name));
        let numbered = || name.strip_prefix("arg")?.parse().ok().filter(|place| *place < self.arguments.len());
        named.or_else(numbered).ok_or_else(|| {
            let names = listed(self.arguments.iter().map(Value::to_string));
            let names = if names.is_empty() { "none" } else { &names };
            Refusal::Request(format!("@{} has no argument %{name}: it has {names}", self.name))
        })
    }
}
