//! The ops of classical machine learning, and those on text.

use ir::{Dim, Type};
use reader::Behaviour;
use rules::{Cx, Op, Value};

use super::attributes::{length, string_type};
use super::operands::{keeps_element, keeps_shape, once_ranked, optional_result};
use super::{ATTRIBUTE, OPERAND_SHAPE, RESULT_ELEMENT, RESULT_SHAPE};
use crate::shared::operands::{named_shape, rank_within, unknown_sizes};

pub fn install(dialect: &mut Behaviour) {
    dialect.rule(&["Normalizer", "Scaler", "LabelEncoder"], |op, cx| keeps_shape(cx, op.operand("X")?));
    dialect.rule(&["CategoryMapper"], category_mapper);
    dialect.rule(&["OneHotEncoder"], one_hot_encoder);
    dialect.rule(&["ArrayFeatureExtractor"], array_feature_extractor);
    dialect.rule(&["FeatureVectorizer"], feature_vectorizer);
    dialect.rule(&["LinearRegressor"], |op, cx| regressor(op, cx, op.int("targets")));
    dialect.rule(&["TreeEnsembleRegressor"], |op, cx| regressor(op, cx, op.int("n_targets")));
    dialect.rule(&["SVMRegressor"], |op, cx| regressor(op, cx, Some(1)));
    dialect.rule(&["LinearClassifier", "SVMClassifier", "TreeEnsembleClassifier"], classifier);
    dialect.rule(&["TfIdfVectorizer"], term_frequencies);
    dialect.rule(&["StringNormalizer"], |op, cx| {
        cx.result_shape(RESULT_SHAPE, 0, unknown_sizes(op.operand("X")?.rank()?));
        Some(())
    });
}

fn is_text(value: &Value) -> bool {
    value.element().is_named("onnx.String")
}

fn categories(op: &Op<'_>, cx: &mut Cx<'_>, name: &str) -> Option<usize> {
    let input = op.operand("X").filter(|input| !input.ty.is_unknown())?;
    cx.require(once_ranked(op, ATTRIBUTE), op.written(name).is_some(), op.span, || {
        format!("{} needs `{name}` for an input of {}", op.name, input.element())
    })?;
    length(op, name)
}

fn category_mapper(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operand("X")?;
    keeps_shape(cx, input);
    let (numbers, words) = (categories(op, cx, "cats_int64s")?, categories(op, cx, "cats_strings")?);
    cx.result_element(RESULT_ELEMENT, 0, &if is_text(input) { Type::int(64) } else { string_type() });
    cx.require(once_ranked(op, ATTRIBUTE), numbers == words, op.attr_span("cats_strings"), || {
        format!("`cats_int64s` and `cats_strings` must have one length, but have {numbers} and {words}")
    })
}

fn one_hot_encoder(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operand("X")?;
    let count = categories(op, cx, if is_text(input) { "cats_strings" } else { "cats_int64s" })?;
    cx.result_shape(
        RESULT_SHAPE,
        0,
        named_shape(input)?.into_iter().chain([Dim::from(count as i64).named("categories")]),
    );
    Some(())
}

fn array_feature_extractor(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, indices] = op.operands.as_slice() else { return None };
    keeps_element(op, cx, [input]);
    // Implementations disagree on the rank that a list gives.
    let mut shape = named_shape(input).filter(|shape| shape.len() > 1)?;
    *shape.last_mut()? = indices.element_count().named("indices");
    cx.result_shape(RESULT_SHAPE, 0, shape);
    Some(())
}

/// The number of samples in a list of features or in a batch of such lists.
fn samples(cx: &mut Cx<'_>, input: &Value) -> Option<Dim> {
    rank_within(cx, OPERAND_SHAPE.warning(), input, 1..=2)?;
    Some(if input.rank() == Some(1) { 1.into() } else { input.dim(0) }.named("samples"))
}

fn feature_vectorizer(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let features = op.ints("inputdimensions").map(|sizes| sizes.into_iter().sum::<Dim>()).unwrap_or_default();
    let batch = op.operands.first().filter(|input| input.rank() > Some(1)).map(|input| input.dim(0));
    cx.result_shape(RESULT_SHAPE, 0, [batch.unwrap_or_default().named("samples"), features]);
    Some(())
}

fn regressor(op: &Op<'_>, cx: &mut Cx<'_>, targets: Option<i64>) -> Option<()> {
    let samples = samples(cx, op.operand("X")?)?;
    cx.result_shape(RESULT_SHAPE, 0, [samples, Dim::from(targets).named("targets")]);
    Some(())
}

fn classifier(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let samples = samples(cx, op.operand("X")?)?;
    let labels =
        ["classlabels_strings", "classlabels_ints", "classlabels_int64s"].into_iter().find_map(|name| length(op, name));
    // A support vector machine may score pairs of classes, and one label may stand for two classes.
    let classes = labels.filter(|count| *count > 1 && op.name != "onnx.SVMClassifier").map(|count| count as i64);
    cx.result_shape(RESULT_SHAPE, 0, [&samples]);
    optional_result(op, cx, 1, Some(&[samples, Dim::from(classes).named("classes")]), None);
    Some(())
}

fn term_frequencies(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operand("X")?;
    rank_within(cx, OPERAND_SHAPE.warning(), input, 1..=2)?;
    let mut shape = named_shape(input)?;
    let last = op.ints("ngram_indexes").and_then(|indices| indices.into_iter().max());
    *shape.last_mut()? = Dim::from(last).named("last n-gram index") + 1;
    cx.result_shape(RESULT_SHAPE, 0, shape);
    Some(())
}
