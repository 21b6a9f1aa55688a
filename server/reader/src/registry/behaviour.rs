use ir::{Attr, Type};
use ods::OpDef;
use rules::{Cast, Constraint, DialectEntry, OpEntry, RegionHook, ReleaseOf, Rule, RunConditionOf, Stretch};
use smol_str::{SmolStr, format_smolstr};

use super::syntax::{AttributeSyntax, DialectSyntax, Directive, Fault, Syntax, TypeSyntax};

/// Attaches code to the ops of one dialect, which are named without their prefix.
pub struct Behaviour(pub(super) DialectEntry, pub(super) DialectSyntax);

impl Behaviour {
    /// An op that the tables lack is skipped: a user's table may be of another release.
    fn each(&mut self, names: &[&str], mut change: impl FnMut(&mut OpEntry)) {
        for name in names {
            let entry = self.0.ops.get_mut(&format_smolstr!("{}.{name}", self.0.name));
            debug_assert!(entry.is_some() || !self.0.is_bundled, "{} has no op {name}", self.0.name);
            entry.map(&mut change);
        }
    }

    /// The ops of the tables, without their prefix, whose definition passes `test`.
    pub fn ops_where(&self, test: impl Fn(&OpDef) -> bool) -> Vec<SmolStr> {
        let chosen = self.0.ops.values().filter(|entry| test(&entry.forms[0].def));
        chosen.map(|entry| entry.name[self.0.name.len() + 1..].into()).collect()
    }

    pub fn constraints(&mut self, constraints: &[Constraint]) {
        self.0.constraints.extend(constraints);
    }

    pub fn rule(&mut self, names: &[&str], rule: Rule) {
        self.each(names, |entry| entry.rule = Some(rule));
    }

    /// For ops whose result type alone chooses some sizes: the sizes that the operand needs for a result of these.
    pub fn stretch(&mut self, names: &[&str], operand_sizes: Stretch) {
        self.each(names, |entry| entry.stretch = Some(operand_sizes));
    }

    /// Counts the multiply-accumulates of ops, given with their operands and results resolved.
    pub fn macs(&mut self, names: &[&str], count: rules::MacsOf) {
        self.each(names, |entry| entry.cost = Some(rules::CostHook::Macs(count)));
    }

    /// For loops, branches, and ops whose cost depends on the ops in their regions.
    pub fn cost(&mut self, names: &[&str], find: rules::CostOf) {
        self.each(names, |entry| entry.cost = Some(rules::CostHook::General(find)));
    }

    /// For ops that stand for others: the name of the operand at a position.
    pub fn operand_names(&mut self, names: &[&str], find: rules::OperandName) {
        self.each(names, |entry| entry.operand_names = Some(find));
    }

    /// Runs for every op of the dialect, after its own rule.
    pub fn common_rule(&mut self, rule: Rule) {
        self.0.common_rule = Some(rule);
    }

    /// Finds the fault of one of the dialect's attributes, wherever it is written.
    pub fn attribute_fault(&mut self, find: Fault<Attr>) {
        self.1.attribute_fault = Some(find);
    }

    /// Finds the fault of one of the dialect's types, or of a tensor with one of its encodings, wherever it is written.
    pub fn type_fault(&mut self, find: Fault<Type>) {
        self.1.type_fault = Some(find);
    }

    /// Adds a spelling. It reads from behind the op's name.
    pub fn syntax(&mut self, names: &[&str], syntax: Syntax) {
        let mut found = Vec::new();
        self.each(names, |entry| found.push(entry.name.clone()));
        found.into_iter().for_each(|name| self.1.op_syntaxes.entry(name).or_default().push(syntax));
    }

    /// What completion writes behind the name of an op with a spelling of its own. A blank is `‹name›`, `‹one|of|these›`,
    /// or `‹=2›` for a copy of the second. Completion fills `‹type›` and `‹types›`. ` {…}` is the required attributes.
    pub fn snippet(&mut self, names: &[&str], text: &'static str) {
        self.each(names, |entry| entry.snippet = Some(text));
    }

    /// Reads `custom<name>(...)` in the dialect's formats.
    pub fn directive(&mut self, name: &'static str, directive: Directive) {
        self.1.directives.insert(name, directive);
    }

    /// Runs before the ops of each region, with the op's operands resolved. It may add facts to the arguments of the
    /// entry block, and leave a note that rules read with [`rules::Cx::parent`].
    pub fn on_region(&mut self, names: &[&str], hook: RegionHook) {
        self.each(names, |entry| entry.region_hook = Some(hook));
    }

    /// For an op that marks a place in its function, which other functions may name. Given the op and its function,
    /// `label` makes a name that is defined like a symbol beside the function, for [`rules::Cx::symbol`] to find.
    pub fn label(&mut self, names: &[&str], label: fn(&rules::Op<'_>, &rules::Parent) -> Option<SmolStr>) {
        self.each(names, |entry| entry.label = Some(label));
    }

    /// Says when each region runs, given the op with its operands resolved.
    pub fn run_condition(&mut self, names: &[&str], condition: RunConditionOf) {
        self.each(names, |entry| entry.run_condition = Some(condition));
    }

    /// Changes definitions, where TableGen does not say what the dialect's C++ does.
    pub fn amend(&mut self, names: &[&str], change: impl Fn(&mut OpDef)) {
        self.each(names, |entry| entry.forms.iter_mut().for_each(|form| change(&mut form.def)));
    }

    /// Writes the op, without its result's name, that converts a value to a type with another element type.
    /// [`rules::Cx::same_element`] offers it as a fix.
    pub fn cast(&mut self, write: Cast) {
        self.0.cast = Some(write);
    }

    /// Tells from an op's spelling which release wrote it. Other ops follow the majority of their section.
    pub fn release_of(&mut self, classify: ReleaseOf) {
        self.0.release_of = Some(classify);
    }

    /// For a dialect that changes fast. An op that `release` lacks is unchecked, and a count, a missing attribute or a
    /// syntax that does not fit is a warning that names `release`.
    pub fn changes_fast(&mut self, release: &'static str) {
        self.0.known_release = Some(release);
    }

    /// For a dialect whose later releases admit more in the same spelling: an op is checked by a later definition
    /// where its own rejects it.
    pub fn admit_later_forms(&mut self) {
        self.0.admits_later_forms = true;
    }

    /// For a dialect to which other projects add ops. One that the tables lack is unchecked, and a project's dialect
    /// file takes the place only of the ops that it has.
    pub fn extensible(&mut self) {
        self.0.is_extensible = true;
    }

    /// Reads the type `!dialect.mnemonic` from behind its name, in the place of its `TypeDef` format.
    /// A [`Stop::Fault`](crate::Stop) is reported, and [`Stop::Unknown`](crate::Stop) leaves the type opaque.
    pub fn type_syntax(&mut self, mnemonics: &[&str], read: TypeSyntax) {
        self.1.type_syntaxes.extend(mnemonics.iter().map(|own| (format_smolstr!("{}.{own}", self.0.name), read)));
    }

    /// As [`Behaviour::type_syntax`], for `#dialect.mnemonic`.
    pub fn attribute_syntax(&mut self, mnemonics: &[&str], read: AttributeSyntax) {
        self.1.attribute_syntaxes.extend(mnemonics.iter().map(|own| (format_smolstr!("{}.{own}", self.0.name), read)));
    }
}
