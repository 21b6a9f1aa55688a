//! The layouts of a convolution: `[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]`.

use ir::{Attr, DialectAttr};
use itertools::Itertools;
use reader::Behaviour;
use rules::{Constraint, Cx, Op, Value};

use super::codes::{Family, numbered};
use super::lists::List;
use super::records::{self, Record};

numbered! {
    /// The layout of the input has two spatial axes fewer than its rank.
    INPUT_SPATIAL = ["convolution/c12", "dynamic_conv/c12"], Error;
    /// The layout of the input has `b`, `f` and each spatial axis once.
    INPUT_LAYOUT = ["convolution/c13", "dynamic_conv/c13"], Error;
    /// The layout of the kernel has two spatial axes fewer than its rank.
    KERNEL_SPATIAL = ["convolution/c17", "dynamic_conv/c17"], Error;
    /// The layout of the kernel has `i`, `o` and each spatial axis once.
    KERNEL_LAYOUT = ["convolution/c18", "dynamic_conv/c18"], Error;
    /// The layout of the result has two spatial axes fewer than its rank.
    RESULT_SPATIAL = ["convolution/c19", "dynamic_conv/c19"], Error;
    /// The layout of the result has `b`, `f` and each spatial axis once.
    RESULT_LAYOUT = ["convolution/c20", "dynamic_conv/c20"], Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    declare(dialect);
}

/// The input, the kernel or the result.
struct Part {
    noun: &'static str,
    /// How a layout writes the two axes that are not spatial.
    letters: [&'static str; 2],
    /// How the `raw` form names those two, and the spatial ones.
    fields: [&'static str; 3],
    count: Family,
    layout: Family,
}

static PARTS: [Part; 3] = [
    Part {
        noun: "the layout of the input",
        letters: ["b", "f"],
        fields: ["input_batch_dimension", "input_feature_dimension", "input_spatial_dimensions"],
        count: INPUT_SPATIAL,
        layout: INPUT_LAYOUT,
    },
    Part {
        noun: "the layout of the kernel",
        letters: ["i", "o"],
        fields: ["kernel_input_feature_dimension", "kernel_output_feature_dimension", "kernel_spatial_dimensions"],
        count: KERNEL_SPATIAL,
        layout: KERNEL_LAYOUT,
    },
    Part {
        noun: "the layout of the result",
        letters: ["b", "f"],
        fields: ["output_batch_dimension", "output_feature_dimension", "output_spatial_dimensions"],
        count: RESULT_SPATIAL,
        layout: RESULT_LAYOUT,
    },
];

/// A rule that is broken, and how.
type Fault = (&'static Family, String);

impl Part {
    /// The places of the two letters and then of the spatial axes, in a layout such as `b, 0, 1, f`.
    fn places(&'static self, layout: &str) -> Result<Vec<i64>, Fault> {
        let entries = layout.split(',').map(str::trim).collect_vec();
        let spatial = (0..entries.len().saturating_sub(2)).map(|axis| axis.to_string());
        let place = |name: String| match entries.iter().position(|entry| *entry == name) {
            Some(place) => Ok(place as i64),
            None => Err((&self.layout, format!("{} lacks `{name}`", self.noun))),
        };
        self.letters.into_iter().map(String::from).chain(spatial).map(place).collect()
    }

    fn raw_places(&self, record: &Record<'_>) -> Vec<i64> {
        let [first, second, spatial] = self.fields;
        [record.number(first), record.number(second)].into_iter().chain(record.list(spatial).values).collect()
    }
}

fn is_raw(written: &DialectAttr) -> bool {
    records::bare_body(written).starts_with("raw")
}

fn places(written: &DialectAttr) -> Result<Vec<Vec<i64>>, Fault> {
    const MALFORMED: Family = Family(&[records::FIELDS]);
    let text = records::bare_body(written);
    let Some(("", input, "x", kernel, "->", result, "")) = text.split(['[', ']']).map(str::trim).collect_tuple() else {
        return Err((&MALFORMED, "expected three layouts, such as `[b, 0, f]x[0, i, o]->[b, 0, f]`".to_owned()));
    };
    PARTS.iter().zip([input, kernel, result]).map(|(part, layout)| part.places(layout)).collect()
}

/// What is wrong with a `#stablehlo.conv` for any op.
pub fn fault(written: &DialectAttr) -> Option<(Constraint, String)> {
    if !is_raw(written) {
        return places(written).err().map(|(family, message)| (family.0[0], message));
    }
    let numbers = PARTS.iter().flat_map(|part| [part.fields[0], part.fields[1]]).collect_vec();
    let fault = records::field_fault(written, &PARTS.each_ref().map(|part| part.fields[2]), &numbers);
    fault.map(|message| (records::FIELDS, message))
}

/// As [`of`], whether or not the layouts fit the operands.
pub fn unchecked(op: &Op<'_>) -> Option<Vec<Vec<i64>>> {
    let record = Record::of(op, "dimension_numbers")?;
    let Attr::Dialect(written) = record.attr else { return None };
    if is_raw(written) {
        Some(PARTS.iter().map(|part| part.raw_places(&record)).collect())
    } else {
        places(written).ok()
    }
}

/// For the input, the kernel and the result: the axes that [`Part::places`] lists.
pub fn of(op: &Op<'_>, cx: &mut Cx<'_>, input: &Value) -> Option<[Vec<usize>; 3]> {
    let record = Record::of(op, "dimension_numbers")?;
    let Attr::Dialect(written) = record.attr else { return None };
    let places = match is_raw(written) {
        true => PARTS.iter().map(|part| part.raw_places(&record)).collect(),
        false => places(written).map_or_else(|(family, message)| cx.fail(family.of(op), record.at, message), Some)?,
    };
    let axes = |(part, values): (&Part, Vec<i64>)| {
        let list = List { name: part.noun, values, at: record.at };
        list.require_one_per_axis(cx, part.count.of(op), input)?;
        list.require_unique(cx, part.layout.of(op))?;
        list.axes(cx, part.layout.of(op), input.rank()?)
    };
    PARTS.iter().zip(places).map(axes).collect::<Option<Vec<_>>>()?.try_into().ok()
}
