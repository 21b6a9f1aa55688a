//! Random programs on matrices of dynamic size.

use fastrand::Rng;
use tests::dice::pick;

use crate::recipes::{ALL, BRANCHES, Datum, Inputs, LOOPS, Recipe};

const MATRIX: &str = "tensor<?x?xf32>";
const MOST_DEPTH: usize = 3;

/// A value is named after its place among those in scope, so regions use the same names again, as printed IR does.
pub type Place = usize;

/// The matrices `$a` and `$b`, the indices `$i` and `$j`, and the literals `$k` and `$l`.
#[derive(Clone, Copy)]
pub struct Operands {
    places: [Place; 4],
    literals: [i64; 2],
}

pub struct Step {
    /// Each of its lines ends with this, in a comment.
    pub id: usize,
    pub operands: Operands,
    pub kind: Kind,
}

pub enum Kind {
    Plain(&'static Recipe),
    Branch(fn(&i64, &i64) -> bool, [Block; 2]),
    Loop(Block),
    Call(usize),
}

pub struct Block {
    pub steps: Vec<Step>,
    pub yielded: Place,
}

/// Each function takes two matrices and two indices. The last is the main one.
pub struct Program {
    pub text: String,
    pub functions: Vec<Block>,
}

/// The values in scope. The result of an op is not yet there for its regions.
pub type Scope = Vec<Option<Datum>>;

impl Operands {
    pub fn passed(&self, scope: &Scope) -> Scope {
        self.places.iter().map(|place| scope[*place]).collect()
    }

    pub fn inputs(&self, scope: &Scope) -> Inputs {
        use Datum::{Index, Matrix};
        let [Some(Matrix(a)), Some(Matrix(b)), Some(Index(i)), Some(Index(j))] = self.passed(scope)[..] else {
            unreachable!("operands are chosen by their kind")
        };
        Inputs { a, b, i, j, k: self.literals[0], l: self.literals[1] }
    }

    fn fill(&self, text: &str, result: Place, id: usize) -> String {
        let values = ["$a", "$b", "$i", "$j", "$r"].into_iter().zip(self.places.into_iter().chain([result]));
        let values = values.map(|(hole, place)| (hole, format!("%v{place}")));
        let literals = ["$k", "$l"].into_iter().zip(self.literals.map(|literal| literal.to_string()));
        let text =
            values.chain(literals).fold(text.replace("$T", MATRIX), |text, (hole, own)| text.replace(hole, &own));
        let marked = |line: &str| if line.contains("//") { format!("{line}\n") } else { format!("{line} // {id}\n") };
        text.lines().map(str::trim).filter(|line| !line.is_empty()).map(marked).collect()
    }
}

/// Small sizes make chance equalities, zeros and ones common.
pub fn arguments(dice: &mut Rng) -> Scope {
    let [a, b] = [(); 2].map(|()| Datum::Matrix([dice.i64(0..5), dice.i64(1..4)]));
    [a, b, Datum::Index(dice.i64(0..4)), Datum::Index(dice.i64(-2..5))].map(Some).into()
}

/// What a recipe gives, unless it fails or grows towards where integers overflow.
pub fn compute((_, meaning): &Recipe, inputs: Inputs) -> Option<Datum> {
    meaning(inputs).filter(|result| match result {
        Datum::Index(value) => value.abs() < 1000,
        Datum::Matrix(sizes) => sizes.iter().all(|size| *size < 1000),
    })
}

impl Program {
    /// Most of its ops are valid for these arguments, at least on the first trip of each loop.
    pub fn random(dice: &mut Rng, arguments: &Scope) -> Program {
        let mut writer = Writer { dice, program: Program { text: String::new(), functions: Vec::new() }, steps: 0 };
        writer.function(arguments.clone(), 0);
        writer.program
    }
}

struct Writer<'a> {
    dice: &'a mut Rng,
    program: Program,
    steps: usize,
}

impl Writer<'_> {
    fn function(&mut self, arguments: Scope, depth: usize) -> Option<Datum> {
        let (block, body, sample) = self.block(arguments, depth);
        self.program.text += &format!(
            "func.func @f{}(%v0: {MATRIX}, %v1: {MATRIX}, %v2: index, %v3: index) -> {MATRIX} {{\n\
             %c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index\n%zero = arith.constant 0.0 : f32\n\
             {body}return %v{} : {MATRIX}\n}}\n",
            self.program.functions.len(),
            block.yielded
        );
        self.program.functions.push(block);
        sample
    }

    /// Returns also its text, and a likely value of what it yields.
    fn block(&mut self, mut scope: Scope, depth: usize) -> (Block, String, Option<Datum>) {
        let count = if depth == 0 { 20 } else { self.dice.usize(0..4) };
        let (steps, text): (Vec<_>, String) = (0..count).filter_map(|_| self.step(&mut scope, depth)).unzip();
        let yielded = self.place(&scope, true);
        (Block { steps, yielded }, text, scope[yielded])
    }

    /// Late values are likelier, which makes long chains.
    fn place(&mut self, scope: &Scope, is_matrix: bool) -> Place {
        let fits = |place: &Place| scope[*place].is_some_and(|datum| matches!(datum, Datum::Matrix(_)) == is_matrix);
        let places: Vec<_> = (0..scope.len()).filter(fits).collect();
        *pick(self.dice, &places).max(pick(self.dice, &places))
    }

    fn operands(&mut self, scope: &Scope) -> Operands {
        let places = [true, true, false, false].map(|is_matrix| self.place(scope, is_matrix));
        Operands { places, literals: [self.dice.i64(1..5), self.dice.i64(0..3)] }
    }

    fn step(&mut self, scope: &mut Scope, depth: usize) -> Option<(Step, String)> {
        self.steps += 1;
        let (id, result, mut operands) = (self.steps, scope.len(), self.operands(scope));
        let mut inner = [&scope[..], &[None]].concat();
        let (kind, text, sample) = match self.dice.usize(..if depth < MOST_DEPTH { 20 } else { 17 }) {
            17 => self.branch(&inner, operands.inputs(scope), depth),
            18 => {
                inner.extend([scope[operands.places[0]], Some(Datum::Index(0))]);
                let (body, text, sample) = self.block(inner, depth + 1);
                let names = [("$x", result + 1), ("$v", result + 2), ("$y", body.yielded)];
                let form = pick(self.dice, LOOPS).replace("$body", &text);
                let text = names.iter().fold(form, |text, (hole, place)| text.replace(hole, &format!("%v{place}")));
                (Kind::Loop(body), text, sample)
            }
            19 => {
                let is_new = self.program.functions.is_empty() || self.dice.bool();
                let sample = if is_new { self.function(operands.passed(scope), depth + 1) } else { scope[0] };
                let callee = self.program.functions.len() - 1;
                let text = format!("$r = func.call @f{callee}($a, $b, $i, $j) : ($T, $T, index, index) -> $T");
                (Kind::Call(callee), text, sample)
            }
            roll => {
                let group = if roll < 4 { ALL[0] } else { *pick(self.dice, ALL) };
                let recipe = pick(self.dice, group);
                let mut trials = (0..20).map(|_| self.operands(scope));
                let (valid, sample) = trials.find_map(|own| Some((own, compute(recipe, own.inputs(scope))?)))?;
                // Some ops are left to fail, and teach what does not hold.
                if self.dice.usize(..if depth == 0 { 30 } else { 6 }) > 0 {
                    operands = valid;
                }
                (Kind::Plain(recipe), recipe.0.to_owned(), Some(sample))
            }
        };
        scope.push(sample);
        Some((Step { id, operands, kind }, operands.fill(&text, result, id)))
    }

    fn branch(&mut self, scope: &Scope, inputs: Inputs, depth: usize) -> (Kind, String, Option<Datum>) {
        type Test = fn(&i64, &i64) -> bool;
        let (predicate, test): (&str, Test) =
            *pick(self.dice, &[("eq", i64::eq as Test), ("ne", i64::ne), ("sle", i64::le)]);
        let (form, terminator) = pick(self.dice, BRANCHES);
        let (mut text, mut samples) = (form.replace("$p", predicate), Vec::new());
        let blocks = ["$then", "$else"].map(|hole| {
            let (block, body, sample) = self.block(scope.clone(), depth + 1);
            text = text.replace(hole, &format!("{body}{terminator} %v{} : $T", block.yielded));
            samples.push(sample);
            block
        });
        (Kind::Branch(test, blocks), text, samples[usize::from(!test(&inputs.i, &inputs.j))])
    }
}
