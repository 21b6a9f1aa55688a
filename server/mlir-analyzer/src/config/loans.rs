//! `[rules]`: ops that take the rule of a bundled op.

use std::collections::BTreeMap;

use reader::{Extensions, RuleReuse};
use rules::{Lent, Loan, did_you_mean};
use serde::Deserialize;
use toml::Spanned;

use super::Config;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Terms {
    like: String,
    #[serde(default)]
    attributes: BTreeMap<String, String>,
    only: Option<Only>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Only {
    Shapes,
}

impl Config {
    pub(super) fn reuse(
        &mut self,
        op: &Spanned<String>,
        lender: &Spanned<toml::Value>,
        known: &Extensions,
    ) -> Option<RuleReuse> {
        let (name, (lender_name, loan)) = (op.get_ref(), self.terms(op, lender)?);
        let Some(def) = known.op(name) else {
            let ops = known.dialects.iter().flat_map(|dialect| &dialect.ops).map(|op| op.name.as_str());
            return self.fault(op.span(), format!("no file in `dialects` defines `{name}`{}", did_you_mean(name, ops)));
        };
        let bundled = ide::bundled_registry();
        let Some(entry) = bundled.op(&lender_name) else {
            let ops = bundled.dialect_of(&lender_name).into_iter().flat_map(|dialect| dialect.ops.keys());
            let question = did_you_mean(&lender_name, ops.map(|name| name.as_str()));
            return self.fault(lender.span(), format!("no bundled dialect defines `{lender_name}`{question}"));
        };
        match entry.objection_to_reuse(def, &loan) {
            Some(objection) => self.fault(lender.span(), objection),
            None => Some(RuleReuse { reuser: def.name.clone(), original: entry.name.clone(), loan }),
        }
    }

    fn terms(&mut self, op: &Spanned<String>, lender: &Spanned<toml::Value>) -> Option<(String, Loan)> {
        if !lender.get_ref().is_table() || !op.get_ref().contains('.') {
            return Some((self.string(op, lender)?.to_owned(), Loan::default()));
        }
        match Terms::deserialize(lender.get_ref().clone()) {
            Ok(Terms { like, attributes, only }) => {
                let renamed = attributes.into_iter().map(|(theirs, ours)| (theirs.into(), ours.into())).collect();
                Some((like, Loan { renamed, lent: only.map_or(Lent::All, |Only::Shapes| Lent::Shapes) }))
            }
            Err(cause) => self.fault(lender.span(), cause.message()),
        }
    }
}
