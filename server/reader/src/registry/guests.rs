//! What a dialect does beyond its own ops, and what it takes from another.

use rules::{Explain, GuestArguments, ReusedRule, Rule};
use smol_str::format_smolstr;

use super::syntax::{AttributeSyntax, Members};
use super::{Behaviour, DialectSpec, LoadedDialect};

impl Behaviour {
    /// Runs for the dialect's ops, and for any other that carries its attributes, on itself or in its signature, or
    /// has values with its encodings. It may report and leave notes, and should go by declared types.
    pub fn guest_rule(&mut self, rule: Rule) {
        self.0.guest_rule = Some(rule);
    }

    /// Runs for each op of another bundled dialect that stands directly in one of this dialect's ops.
    pub fn host_rule(&mut self, rule: Rule) {
        self.0.host_rule = Some(rule);
    }

    /// Runs before each region of the ops that the guest rule sees, and may add facts to its arguments.
    pub fn guest_arguments(&mut self, hook: GuestArguments) {
        self.0.guest_arguments = Some(hook);
    }

    /// Says in lines for hover what one of its attributes means: the encoding of a value, a note on one, or an alias.
    /// The type is unknown for an alias. Backticks enclose code.
    pub fn explain(&mut self, explain: Explain) {
        self.0.explain = Some(explain);
    }

    /// Finds the names that the dialect's symbols define, in the tokens of a statement that names such a symbol.
    pub fn members(&mut self, find: Members) {
        self.1.members = Some(find);
    }

    /// Messages, hovers and fixes name its attributes by their aliases.
    pub fn keeps_aliases(&mut self) {
        self.1.keeps_aliases = true;
    }

    /// Reads the `<mnemonic ...>` of each `#dialect<mnemonic ...>`.
    pub fn unnamed_attribute_syntax(&mut self, read: AttributeSyntax) {
        self.1.attribute_syntaxes.insert(self.0.name.clone(), read);
    }

    /// Gives each op the spellings of its namesake in `original`, and its rule unless the op is among `exceptions`.
    pub fn follows(&mut self, original: &DialectSpec, exceptions: &[&str]) {
        let LoadedDialect { entry: mut theirs, syntax } = LoadedDialect::bundled(original);
        for (name, own) in &mut self.0.ops {
            let mnemonic = &name[self.0.name.len() + 1..];
            let Some(mut entry) = theirs.ops.remove(&format_smolstr!("{}.{mnemonic}", original.name)) else { continue };
            self.1.op_syntaxes.insert(name.clone(), syntax.spellings_of(&entry.name).to_vec());
            if !exceptions.contains(&mnemonic) {
                // Regions end with the terminator of their own dialect.
                entry.forms.iter_mut().for_each(|form| form.def.implicit_terminator = None);
                (own.region_hook, own.run_condition) = (entry.region_hook, entry.run_condition);
                (own.stretch, own.cost) = (entry.stretch, entry.cost);
                self.1.refits.extend(syntax.refits.get(&entry.name).map(|hook| (name.clone(), *hook)));
                own.original =
                    Some(ReusedRule { entry, release_of: theirs.release_of, loan: rules::Loan::default() }.into());
            }
        }
        self.1.directives.extend(syntax.directives);
    }
}
