//! What each named op stands for: how it indexes its operands, and what it computes of their elements.

use ir::{AffineExpr, AffineMap, AffineOperator};
use itertools::Itertools;

/// How an op indexes its operands.
pub(super) enum Layout {
    /// All operands have the axes of the output, or none.
    Pointwise { inputs: usize },
    /// A letter for each axis of each operand, the output last. Axes with one letter share a loop.
    Letters(Vec<String>),
    /// As `Letters`. A kernel slides over the first operand along `d`, `h` and `w`; its own axes are `D`, `H` and `W`.
    Windows(Vec<String>),
    /// Only `indexing_maps` says.
    Given { inputs: usize },
}

const SPATIAL: &str = "dhw";

impl Layout {
    /// `name` is without its dialect. `function` is what an op that takes it as an attribute computes.
    pub fn of(name: &str, function: &str) -> Option<Layout> {
        let letters = match name {
            "dot" => "k,k,",
            "matvec" => "mk,k,m",
            "vecmat" => "k,kn,n",
            "matmul" => "mk,kn,mn",
            "matmul_transpose_a" => "km,kn,mn",
            "matmul_transpose_b" => "mk,nk,mn",
            "quantized_matmul" => "mk,kn,,,mn",
            "mmt4d" => "MKmk,NKnk,MNmn",
            "batch_matvec" => "bmk,bk,bm",
            "batch_vecmat" => "bk,bkn,bn",
            "batch_matmul" => "bmk,bkn,bmn",
            "batch_matmul_transpose_a" => "bkm,bkn,bmn",
            "batch_matmul_transpose_b" => "bmk,bnk,bmn",
            "batch_reduce_matmul" => "bmk,bkn,mn",
            "quantized_batch_matmul" => "bmk,bkn,,,bmn",
            "batch_mmt4d" => "bMKmk,bNKnk,bMNmn",
            "fill_rng_2d" => ",,,mn",
            "contract" => return Some(Layout::Given { inputs: 2 }),
            "scaled_contract" => return Some(Layout::Given { inputs: 4 }),
            _ if name.contains("conv_") || name.starts_with("pooling_") => return windows(name),
            _ => return Some(Layout::Pointwise { inputs: arity(function) }),
        };
        Some(Layout::Letters(letters.split(',').map(str::to_owned).collect()))
    }

    pub fn inputs(&self) -> usize {
        match self {
            Layout::Pointwise { inputs } | Layout::Given { inputs } => *inputs,
            Layout::Letters(operands) | Layout::Windows(operands) => operands.len() - 1,
        }
    }

    /// The letter of each loop: those of the output, then those that are summed over.
    pub fn loops(&self) -> Vec<char> {
        let (Layout::Letters(operands) | Layout::Windows(operands)) = self else { return Vec::new() };
        let mut loops: Vec<char> = Vec::new();
        // The batch comes first even where it is summed over.
        let batch = operands[0].chars().filter(|letter| *letter == 'b');
        for letter in batch.chain(operands.last().into_iter().chain(operands).flat_map(|axes| axes.chars())) {
            if !loops.contains(&letter) {
                loops.push(letter);
            }
        }
        loops
    }

    /// How many axes a kernel slides along.
    pub fn spatial_rank(&self) -> usize {
        let Layout::Windows(operands) = self else { return 0 };
        operands[0].chars().filter(|letter| SPATIAL.contains(*letter)).count()
    }

    /// `steps` has the stride and the dilation of each spatial axis.
    pub fn maps(&self, steps: &[(i64, i64)]) -> Vec<AffineMap> {
        let (Layout::Letters(operands) | Layout::Windows(operands)) = self else { return Vec::new() };
        let (loops, mut steps) = (self.loops(), steps.iter());
        let index = |letter: char| AffineExpr::Dim(loops.iter().position(|own| *own == letter).unwrap_or(0));
        let times =
            |letter, factor| AffineExpr::binary(AffineOperator::Mul, index(letter), AffineExpr::Constant(factor));
        // The first operand uses up the steps.
        let mut axis = |letter: char| match SPATIAL.contains(letter).then(|| steps.next()).flatten() {
            Some(&(stride, dilation)) => AffineExpr::binary(
                AffineOperator::Add,
                times(letter, stride),
                times(letter.to_ascii_uppercase(), dilation),
            ),
            None => index(letter),
        };
        let map =
            |axes: &String| AffineMap { dims: loops.len(), symbols: 0, results: axes.chars().map(&mut axis).collect() };
        operands.iter().map(map).collect()
    }

    /// What a message calls the loop at this place.
    pub fn loop_name(&self, place: usize) -> Option<String> {
        let letter = *self.loops().get(place)?;
        let name = match (self, letter) {
            (Layout::Windows(_), 'n') | (_, 'b') => "the batch",
            (Layout::Windows(_), 'c') => "the channels",
            (Layout::Windows(_), 'f') => "the filters",
            (Layout::Windows(_), 'g') => "the groups",
            (Layout::Windows(_), 'm') => "the channel multiplier",
            _ => return Some(letter.to_string()),
        };
        Some(format!("over {name}"))
    }
}

/// The name of a convolution or a pool spells the axes of its input, and of its filter: `conv_2d_nhwc_hwcf_q`.
fn windows(name: &str) -> Option<Layout> {
    let words = name.split('_').collect_vec();
    let (input, filter) = match words.as_slice() {
        ["conv", rank] => {
            let axes = SPATIAL.get(SPATIAL.len().checked_sub(rank.strip_suffix('d')?.parse().ok()?)?..)?;
            (axes, axes.to_owned())
        }
        ["conv", _, input, filter, ..] | ["depthwise", _, _, input, filter, ..] => (*input, (*filter).to_owned()),
        ["pooling", input, ..] => (*input, input.chars().filter(|letter| SPATIAL.contains(*letter)).collect()),
        _ => return None,
    };
    let output = match words[0] {
        "conv" => input.replace('c', "f"),
        _ => input.chars().chain(filter.chars().filter(|letter| *letter == 'm')).collect(),
    };
    let kernel =
        filter.chars().map(|letter| if SPATIAL.contains(letter) { letter.to_ascii_uppercase() } else { letter });
    let zero_points = std::iter::repeat_n(String::new(), if name.ends_with("_q") { 2 } else { 0 });
    Some(Layout::Windows([input.to_owned(), kernel.collect()].into_iter().chain(zero_points).chain([output]).collect()))
}

fn arity(function: &str) -> usize {
    match function {
        "select" => 3,
        "add" | "sub" | "mul" | "div" | "div_unsigned" | "powf" | "max" | "min" => 2,
        "max_signed" | "min_signed" | "max_unsigned" | "min_unsigned" => 2,
        _ => 1,
    }
}
