//! Short runs of ops, each with what it computes on numbers. The arithmetic follows each dialect's reference and shares
//! no code with the rules.

/// An index, or the sizes of a matrix.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Datum {
    Index(i64),
    Matrix([i64; 2]),
}

/// What stands for the placeholders of a recipe: the matrices `$a` and `$b`, the indices `$i` and `$j`, and the
/// literals `$k`, which is positive, and `$l`, which is not negative.
#[derive(Clone, Copy)]
pub struct Inputs {
    pub a: [i64; 2],
    pub b: [i64; 2],
    pub i: i64,
    pub j: i64,
    pub k: i64,
    pub l: i64,
}

/// The text defines `$r`, and perhaps `$r_1` and so on. `$T` is the type of a matrix. The function gives `None` where
/// the ops would fail.
pub type Recipe = (&'static str, fn(Inputs) -> Option<Datum>);

fn index(value: i64) -> Option<Datum> {
    Some(Datum::Index(value))
}

fn matrix(rows: i64, columns: i64) -> Option<Datum> {
    (rows >= 0 && columns >= 0).then_some(Datum::Matrix([rows, columns]))
}

fn need(holds: bool) -> Option<()> {
    holds.then_some(())
}

fn filled(sizes: [i64; 2]) -> Option<()> {
    need(sizes[0] > 0 && sizes[1] > 0)
}

fn floor(a: i64, b: i64) -> Option<i64> {
    (b != 0).then(|| (a as f64 / b as f64).floor() as i64)
}

fn ceil(a: i64, b: i64) -> Option<i64> {
    floor(-a, b).map(|quotient| -quotient)
}

fn same(x: Inputs) -> Option<Datum> {
    need(x.a == x.b).and(matrix(x.a[0], x.a[1]))
}

fn broadcast(x: Inputs) -> Option<Datum> {
    let size = |a: i64, b: i64| if a == 1 { Some(b) } else { (b == 1 || a == b).then_some(a) };
    matrix(size(x.a[0], x.b[0])?, size(x.a[1], x.b[1])?)
}

fn stacked(x: Inputs) -> Option<Datum> {
    need(x.a[1] == x.b[1]).and(matrix(x.a[0] + x.b[0], x.a[1]))
}

fn side_by_side(x: Inputs) -> Option<Datum> {
    need(x.a[0] == x.b[0]).and(matrix(x.a[0], x.a[1] + x.b[1]))
}

fn product(x: Inputs) -> Option<Datum> {
    need(x.a[1] == x.b[0]).and(matrix(x.a[0], x.b[1]))
}

fn transposed(x: Inputs) -> Option<Datum> {
    matrix(x.a[1], x.a[0])
}

/// `$k` columns, and as many rows as that takes.
fn regrouped(x: Inputs) -> Option<Datum> {
    filled(x.a).and(need(x.a[0] * x.a[1] % x.k == 0)).and(matrix(x.a[0] * x.a[1] / x.k, x.k))
}

/// How often a window fits, if it does.
fn windows(size: i64, window: i64, stride: i64) -> Option<i64> {
    (size >= window).then(|| (0..=size - window).step_by(stride as usize).count() as i64)
}

pub const ALL: &[&[Recipe]] = &[INDICES, TENSOR, TOSA, STABLEHLO, ONNX, CIRCLE, LINALG];

const INDICES: &[Recipe] = &[
    ("$r = arith.constant $l : index", |x| index(x.l)),
    ("$r = tensor.dim $a, %c0 : $T", |x| index(x.a[0])),
    ("$r = tensor.dim $a, %c1 : $T", |x| index(x.a[1])),
    ("$r_1 = tensor.dim $a, %c0 : $T\n$r = arith.addi $r_1, %c1 : index", |x| index(x.a[0] + 1)),
    ("$r = arith.addi $i, $j : index", |x| index(x.i + x.j)),
    ("$r = arith.subi $i, $j : index", |x| index(x.i - x.j)),
    ("$r = index.mul $i, $j", |x| index(x.i * x.j)),
    ("$r = arith.divsi $i, $j : index", |x| index(x.i.checked_div(x.j)?)),
    ("$r = arith.remsi $i, $j : index", |x| index(x.i.checked_rem(x.j)?)),
    ("$r = arith.floordivsi $i, $j : index", |x| index(floor(x.i, x.j)?)),
    ("$r = index.ceildivs $i, $j", |x| index(ceil(x.i, x.j)?)),
    ("$r = arith.ceildivui $i, $j : index", |x| need(x.i >= 0 && x.j > 0).and(index(ceil(x.i, x.j)?))),
    ("$r = arith.remui $i, $j : index", |x| need(x.i >= 0 && x.j > 0).and(index(x.i.checked_rem(x.j)?))),
    ("$r = arith.minsi $i, $j : index", |x| index(x.i.min(x.j))),
    ("$r = arith.maxsi $i, $j : index", |x| index(x.i.max(x.j))),
    ("$r = arith.shrsi $i, %c1 : index", |x| index(x.i >> 1)),
    ("$r_1 = arith.cmpi slt, $i, $j : index\n$r = arith.select $r_1, %c0, %c1 : index", |x| index((x.i >= x.j).into())),
    ("$r_1 = arith.cmpi ne, $i, $j : index\n$r = arith.select $r_1, %c0, %c1 : index", |x| index((x.i == x.j).into())),
    ("$r_1 = index.casts $i : index to i32\n$r = arith.index_cast $r_1 : i32 to index", |x| index(x.i)),
    ("$r = affine.apply affine_map<(d0) -> ((d0 - $l) floordiv $k)>($i)", |x| index(floor(x.i - x.l, x.k)?)),
    ("$r = affine.apply affine_map<(d0) -> (d0 ceildiv $k * $k)>($i)", |x| index(ceil(x.i, x.k)? * x.k)),
    ("$r = affine.apply affine_map<(d0, d1) -> (d0 mod $k + d1 * $l)>($i, $j)", |x| {
        index(x.i.rem_euclid(x.k) + x.j * x.l)
    }),
    ("$r = affine.min affine_map<(d0, d1) -> ($k, d0 - d1)>($i, $j)", |x| index(x.k.min(x.i - x.j))),
    ("$r = affine.max affine_map<(d0) -> (0, d0 - $k)>($i)", |x| index(0.max(x.i - x.k))),
    ("$r_1, $r = affine.delinearize_index $i into ($k) : index, index", |x| index(x.i.rem_euclid(x.k))),
    ("$r_1 = arith.cmpi eq, $i, $j : index\ncf.assert $r_1, \"equal\"\n$r = arith.addi $i, $j : index", |x| {
        need(x.i == x.j).and(index(x.i + x.j))
    }),
];

const TENSOR: &[Recipe] = &[
    ("$r = tensor.empty($i, $j) : $T", |x| matrix(x.i, x.j)),
    ("$r = math.exp $a : $T", |x| matrix(x.a[0], x.a[1])),
    ("$r = arith.addf $a, $b : $T", same),
    ("$r_1 = arith.cmpi sgt, $i, $j : index\n$r = arith.select $r_1, $a, $b : $T", |x| {
        Some(Datum::Matrix(if x.i > x.j { x.a } else { x.b }))
    }),
    ("$r_1 = tensor.cast $a : $T to tensor<$kx?xf32>\n$r = tensor.cast $r_1 : tensor<$kx?xf32> to $T", |x| {
        need(x.a[0] == x.k).and(matrix(x.k, x.a[1]))
    }),
    ("$r_1 = tensor.cast $a : $T to tensor<*xf32>\n$r = tensor.cast $r_1 : tensor<*xf32> to $T", |x| {
        matrix(x.a[0], x.a[1])
    }),
    ("$r = tensor.concat dim(0) $a, $b : ($T, $T) -> $T", stacked),
    (
        "$r = tensor.pad $a low[$l, 0] high[0, $i] {
        ^bb0($r_1: index, $r_2: index):
          tensor.yield %zero : f32
        } : $T to $T",
        |x| need(x.i >= 0).and(matrix(x.a[0] + x.l, x.a[1] + x.i)),
    ),
    ("$r = tensor.extract_slice $a[$l, 0] [$i, $j] [1, $k] : $T to $T", |x| {
        need(x.l + x.i <= x.a[0] && (x.j - 1) * x.k < x.a[1]).and(matrix(x.i, x.j))
    }),
    ("$r = tensor.insert_slice $b into $a[0, $l] [$i, $j] [1, 1] : $T into $T", |x| {
        need(x.b == [x.i, x.j] && x.i <= x.a[0] && x.l + x.j <= x.a[1]).and(matrix(x.a[0], x.a[1]))
    }),
    (
        "$r_1 = tensor.collapse_shape $a [[0, 1]] : $T into tensor<?xf32>
        $r_2 = tensor.dim $r_1, %c0 : tensor<?xf32>
        $r_3 = arith.divsi $r_2, $i : index
        $r = tensor.expand_shape $r_1 [[0, 1]] output_shape [$r_3, $i] : tensor<?xf32> into $T",
        |x| need((x.a[0] * x.a[1]).checked_rem(x.i)? == 0).and(matrix(x.a[0] * x.a[1] / x.i, x.i)),
    ),
    (
        "$r_1 = tensor.from_elements $i, $j : tensor<2xindex>
        $r = tensor.reshape $a($r_1) : ($T, tensor<2xindex>) -> $T",
        |x| need(x.a[0] * x.a[1] == x.i * x.j).and(matrix(x.i, x.j)),
    ),
];

const TOSA: &[Recipe] = &[
    ("$r = tosa.add $a, $b : ($T, $T) -> $T", |x| filled(x.a).and(filled(x.b)).and(broadcast(x))),
    ("$r = tosa.transpose $a {perms = array<i32: 1, 0>} : ($T) -> $T", |x| filled(x.a).and(transposed(x))),
    ("$r = tosa.concat $a, $b {axis = 1 : i32} : ($T, $T) -> $T", |x| {
        filled(x.a).and(filled(x.b)).and(side_by_side(x))
    }),
    ("$r = tosa.reduce_sum $a {axis = 0 : i32} : ($T) -> $T", |x| filled(x.a).and(matrix(1, x.a[1]))),
    (
        "$r_1 = tosa.const_shape {values = dense<[$k, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
        $r = tosa.tile $a, $r_1 : ($T, !tosa.shape<2>) -> $T",
        |x| filled(x.a).and(matrix(x.a[0] * x.k, x.a[1])),
    ),
    (
        "$r_1 = tosa.const_shape {values = dense<[0, $l, $k, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
        $r_2 = tensor.from_elements %zero : tensor<1xf32>
        $r = tosa.pad $a, $r_1, $r_2 : ($T, !tosa.shape<4>, tensor<1xf32>) -> $T",
        |x| filled(x.a).and(matrix(x.a[0] + x.l, x.a[1] + x.k)),
    ),
    (
        "$r_1 = tosa.const_shape {values = dense<[$l, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
        $r_2 = tosa.const_shape {values = dense<[-1, $k]> : tensor<2xindex>} : () -> !tosa.shape<2>
        $r = tosa.slice $a, $r_1, $r_2 : ($T, !tosa.shape<2>, !tosa.shape<2>) -> $T",
        |x| need(x.l < x.a[0] && x.k <= x.a[1]).and(matrix(x.a[0] - x.l, x.k)),
    ),
    (
        "$r_1 = tosa.const_shape {values = dense<[-1, $k]> : tensor<2xindex>} : () -> !tosa.shape<2>
        $r = tosa.reshape $a, $r_1 : ($T, !tosa.shape<2>) -> $T",
        regrouped,
    ),
    (
        "$r_1 = tensor.dim $a, %c0 : $T
        $r_2 = tensor.dim $a, %c1 : $T
        $r_3 = tensor.expand_shape $a [[0, 1], [2, 3]] output_shape [1, $r_1, $r_2, 1] : $T into tensor<1x?x?x1xf32>
        $r_4 = tosa.max_pool2d $r_3 {kernel = array<i64: 2, $k>, pad = array<i64: 1, 0, 0, 0>, stride = array<i64: $k, 1>} : (tensor<1x?x?x1xf32>) -> tensor<1x?x?x1xf32>
        $r = tensor.collapse_shape $r_4 [[0, 1], [2, 3]] : tensor<1x?x?x1xf32> into $T",
        |x| need((x.a[0] - 1) % x.k == 0).and(matrix(windows(x.a[0] + 1, 2, x.k)?, windows(x.a[1], x.k, 1)?)),
    ),
];

const CIRCLE: &[Recipe] = &[
    ("$r = Circle.pow($a, $b) : ($T, $T) -> $T", broadcast),
    (r#"$r = "Circle.batch_matmul"($a, $b) : ($T, $T) -> $T"#, product),
    (
        r#"$r = "Circle.concatenation"($a, $b) {axis = -2 : i32, fused_activation_function = "NONE"} : ($T, $T) -> $T"#,
        stacked,
    ),
    (
        r#"$r_1 = "Circle.pseudo_const"() {value = dense<[[0, $l], [$k, 0]]> : tensor<2x2xi32>} : () -> tensor<2x2xi32>
        $r = "Circle.pad"($a, $r_1) : ($T, tensor<2x2xi32>) -> $T"#,
        |x| matrix(x.a[0] + x.l, x.a[1] + x.k),
    ),
    (
        r#"$r_1 = "Circle.pseudo_const"() {value = dense<[-1, $k]> : tensor<2xi32>} : () -> tensor<2xi32>
        $r = "Circle.reshape"($a, $r_1) : ($T, tensor<2xi32>) -> $T"#,
        regrouped,
    ),
    (
        r#"$r_1 = "Circle.shape"($b) : ($T) -> tensor<2xi32>
        $r = "Circle.reshape"($a, $r_1) : ($T, tensor<2xi32>) -> $T"#,
        |x| {
            let [rows, columns] = [0, 1].map(|axis| if x.b[axis] == 0 { x.a[axis] } else { x.b[axis] });
            // The manual's one stated exception: an empty input whose new shape has a 0 that copies another size.
            need(x.a[0] * x.a[1] > 0 || [rows, columns] == x.b)?;
            need(rows * columns == x.a[0] * x.a[1]).and(matrix(rows, columns))
        },
    ),
    (
        r#"$r_1 = "Circle.pseudo_const"() {value = dense<[$l, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
        $r_2 = "Circle.pseudo_const"() {value = dense<[-1, $k]> : tensor<2xi32>} : () -> tensor<2xi32>
        $r = "Circle.slice"($a, $r_1, $r_2) : ($T, tensor<2xi32>, tensor<2xi32>) -> $T"#,
        |x| need(x.k <= x.a[1]).and(matrix(x.a[0] - x.l, x.k)),
    ),
    (
        r#"$r_1 = "Circle.pseudo_const"() {value = dense<[$l, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
        $r_2 = "Circle.pseudo_const"() {value = dense<-$k> : tensor<2xi32>} : () -> tensor<2xi32>
        $r_3 = "Circle.pseudo_const"() {value = dense<[1, $k]> : tensor<2xi32>} : () -> tensor<2xi32>
        $r = "Circle.strided_slice"($a, $r_1, $r_2, $r_3) {begin_mask = 0 : i32, ellipsis_mask = 0 : i32, end_mask = 2 : i32, new_axis_mask = 0 : i32, shrink_axis_mask = 0 : i32} : ($T, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> $T"#,
        |x| matrix((x.a[0] - x.k - x.l).max(0), ceil(x.a[1], x.k)?),
    ),
    (
        r#"$r_1 = "Circle.pseudo_const"() {value = dense<[$l, -1]> : tensor<2xi32>} : () -> tensor<2xi32>
        $r_2 = "Circle.pseudo_const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
        $r_3, $r = "Circle.split_v"($a, $r_1, $r_2) {num_splits = 2 : i32} : ($T, tensor<2xi32>, tensor<i32>) -> ($T, $T)"#,
        |x| matrix(x.a[0] - x.l, x.a[1]),
    ),
];

const STABLEHLO: &[Recipe] = &[
    ("$r = stablehlo.multiply $a, $b : $T", same),
    ("$r = chlo.broadcast_add $a, $b : ($T, $T) -> $T", broadcast),
    ("$r = stablehlo.concatenate $a, $b, dim = 0 : ($T, $T) -> $T", stacked),
    ("$r = stablehlo.transpose $a, dims = [1, 0] : ($T) -> $T", transposed),
    ("$r = stablehlo.dot_general $a, $b, contracting_dims = [1] x [0] : ($T, $T) -> $T", product),
    (
        "$r_1 = stablehlo.constant dense<0.0> : tensor<f32>
        $r = stablehlo.pad $a, $r_1, low = [-$l, 0], high = [1, $k], interior = [0, $l] : ($T, tensor<f32>) -> $T",
        |x| matrix(x.a[0] - x.l + 1, x.a[1] + (x.a[1] - 1).max(0) * x.l + x.k),
    ),
    (
        "$r_1 = stablehlo.constant dense<0.0> : tensor<f32>
        $r = \"stablehlo.reduce_window\"($a, $r_1) <{window_dimensions = array<i64: $k, 1>, window_strides = array<i64: 2, $k>}> ({
        ^bb0($r_2: tensor<f32>, $r_3: tensor<f32>):
          stablehlo.return $r_2 : tensor<f32>
        }) : ($T, tensor<f32>) -> $T",
        |x| matrix(windows(x.a[0], x.k, 2).unwrap_or(0), windows(x.a[1], 1, x.k).unwrap_or(0)),
    ),
    (
        "$r_1 = tensor.from_elements $i, $j : tensor<2xindex>
        $r = stablehlo.dynamic_broadcast_in_dim $a, $r_1, dims = [0, 1] : ($T, tensor<2xindex>) -> $T",
        |x| need([1, x.i].contains(&x.a[0]) && [1, x.j].contains(&x.a[1])).and(matrix(x.i, x.j)),
    ),
    (
        "$r_1 = shape.shape_of $b : $T -> tensor<2xindex>
        $r = stablehlo.dynamic_reshape $a, $r_1 : ($T, tensor<2xindex>) -> $T",
        |x| need(x.a[0] * x.a[1] == x.b[0] * x.b[1]).and(matrix(x.b[0], x.b[1])),
    ),
    (
        "$r_1 = stablehlo.get_dimension_size $a, dim = 1 : ($T) -> tensor<i32>
        $r_2 = stablehlo.constant dense<$k> : tensor<i32>
        $r_3 = stablehlo.subtract $r_1, $r_2 : tensor<i32>
        $r_4 = stablehlo.divide $r_3, $r_2 : tensor<i32>
        $r_5 = tensor.extract $r_4[] : tensor<i32>
        $r = arith.index_cast $r_5 : i32 to index",
        |x| index((x.a[1] - x.k) / x.k),
    ),
    (
        "$r_1 = stablehlo.get_dimension_size $a, dim = 0 : ($T) -> tensor<i32>
        $r_2 = stablehlo.constant dense<$k> : tensor<i32>
        $r_3 = stablehlo.subtract $r_1, $r_2 : tensor<i32>
        $r_4 = stablehlo.remainder $r_3, $r_2 : tensor<i32>
        $r_5 = stablehlo.compare LT, $r_1, $r_2 : (tensor<i32>, tensor<i32>) -> tensor<i1>
        $r_6 = stablehlo.maximum $r_3, $r_4 : tensor<i32>
        $r_7 = stablehlo.select $r_5, $r_4, $r_6 : tensor<i1>, tensor<i32>
        $r_8 = tensor.extract $r_7[] : tensor<i32>
        $r = arith.index_cast $r_8 : i32 to index",
        |x| {
            let (rest, less) = ((x.a[0] - x.k) % x.k, x.a[0] - x.k);
            index(if less < 0 { rest } else { rest.max(less) })
        },
    ),
    (
        "$r_1 = stablehlo.constant dense<0> : tensor<2xi64>
        $r_2 = tensor.from_elements $i, $j : tensor<2xindex>
        $r_3 = arith.index_cast $r_2 : tensor<2xindex> to tensor<2xi64>
        $r_4 = stablehlo.constant dense<$k> : tensor<2xi64>
        $r = stablehlo.real_dynamic_slice $a, $r_1, $r_3, $r_4 : ($T, tensor<2xi64>, tensor<2xi64>, tensor<2xi64>) -> $T",
        |x| need((0..=x.a[0]).contains(&x.i) && (0..=x.a[1]).contains(&x.j)).and(matrix(ceil(x.i, x.k)?, ceil(x.j, x.k)?)),
    ),
    (
        "$r_1 = stablehlo.constant dense<0.0> : tensor<f32>
        $r = \"stablehlo.reduce_window\"($a, $r_1) <{window_dimensions = array<i64: 2, $k>, base_dilations = array<i64: $k, 1>, window_dilations = array<i64: 1, 2>, padding = dense<[[$l, 1], [$k, $l]]> : tensor<2x2xi64>}> ({
        ^bb0($r_2: tensor<f32>, $r_3: tensor<f32>):
          stablehlo.return $r_2 : tensor<f32>
        }) : ($T, tensor<f32>) -> $T",
        |x| {
            let rows = x.a[0] + (x.a[0] - 1).max(0) * (x.k - 1) + x.l + 1;
            matrix(windows(rows, 2, 1).unwrap_or(0), windows(x.a[1] + x.k + x.l, 2 * x.k - 1, 1).unwrap_or(0))
        },
    ),
];

const ONNX: &[Recipe] = &[
    ("$r = \"onnx.Add\"($a, $b) : ($T, $T) -> $T", broadcast),
    ("$r = \"onnx.MatMul\"($a, $b) : ($T, $T) -> $T", product),
    ("$r = \"onnx.Concat\"($a, $b) {axis = -1 : si64} : ($T, $T) -> $T", side_by_side),
    (
        "$r_1 = onnx.Constant dense<[-1, $k]> : tensor<2xi64>
        $r = \"onnx.Reshape\"($a, $r_1) : ($T, tensor<2xi64>) -> $T",
        regrouped,
    ),
    (
        "$r_1 = \"onnx.Shape\"($b) : ($T) -> tensor<2xi64>
        $r = \"onnx.Expand\"($a, $r_1) : ($T, tensor<2xi64>) -> $T",
        broadcast,
    ),
    (
        "$r_1 = onnx.Constant dense<[$l, -$k]> : tensor<2xi64>
        $r_2 = onnx.Constant dense<[9223372036854775807, 3]> : tensor<2xi64>
        $r_3 = onnx.Constant dense<[0, 1]> : tensor<2xi64>
        $r_4 = onnx.Constant dense<[$k, 1]> : tensor<2xi64>
        $r = \"onnx.Slice\"($a, $r_1, $r_2, $r_3, $r_4) : ($T, tensor<2xi64>, tensor<2xi64>, tensor<2xi64>, tensor<2xi64>) -> $T",
        |x| {
            let rows = (x.l..x.a[0]).step_by(x.k as usize).count();
            matrix(rows as i64, ((x.a[1] - x.k).max(0)..x.a[1].min(3)).count() as i64)
        },
    ),
    (
        "$r_1 = onnx.Constant dense<[0, 1]> : tensor<2xi64>
        $r_2 = \"onnx.Unsqueeze\"($a, $r_1) : ($T, tensor<2xi64>) -> tensor<*xf32>
        $r_3 = \"onnx.MaxPoolSingleOut\"($r_2) {kernel_shape = [$k, 2], strides = [2, $k]} : (tensor<*xf32>) -> tensor<*xf32>
        $r = \"onnx.Squeeze\"($r_3, $r_1) : (tensor<*xf32>, tensor<2xi64>) -> $T",
        |x| matrix(windows(x.a[0], x.k, 2)?, windows(x.a[1], 2, x.k)?),
    ),
];

const LINALG: &[Recipe] = &[
    ("$r = linalg.fill ins(%zero : f32) outs($a : $T) -> $T", |x| matrix(x.a[0], x.a[1])),
    ("$r = linalg.add ins($a, $b : $T, $T) outs($a : $T) -> $T", same),
    ("$r = linalg.transpose ins($a : $T) outs($b : $T) permutation = [1, 0]", |x| {
        transposed(x).filter(|result| *result == Datum::Matrix(x.b))
    }),
    (
        "$r_1 = tensor.dim $a, %c0 : $T
        $r_2 = tensor.empty($r_1, $i) : $T
        $r = linalg.matmul ins($a, $b : $T, $T) outs($r_2 : $T) -> $T",
        |x| need(x.i == x.b[1]).and(product(x)),
    ),
    ("$r_1 = tensor.empty($i, $j) : $T\n$r = linalg.conv_2d ins($a, $b : $T, $T) outs($r_1 : $T) -> $T", |x| {
        filled(x.b).and(need(x.i + x.b[0] - 1 <= x.a[0] && x.j + x.b[1] - 1 <= x.a[1])).and(matrix(x.i, x.j))
    }),
];

/// Each runs `$then` where `$i` and `$j` pass the test `$p`, and `$else` otherwise. A body yields its matrix with the
/// op that comes second.
pub const BRANCHES: &[(&str, &str)] = &[
    ("$r_1 = arith.cmpi $p, $i, $j : index\n$r = scf.if $r_1 -> $T {\n$then\n} else {\n$else\n}", "scf.yield"),
    (
        "$r_1 = arith.cmpi $p, $i, $j : index
        $r_2 = tensor.from_elements $r_1 : tensor<i1>
        $r = \"stablehlo.if\"($r_2) ({\n$then\n}, {\n$else\n}) : (tensor<i1>) -> $T",
        "stablehlo.return",
    ),
    (
        "$r_1 = arith.cmpi $p, $i, $j : index
        $r_2 = tensor.from_elements $r_1 : tensor<i1>
        $r = \"onnx.If\"($r_2) ({\n$then\n}, {\n$else\n}) : (tensor<i1>) -> $T",
        "onnx.Yield",
    ),
];

/// Each carries `$a` through `$body` for each `$v` from 0 up to `$i`. The body takes `$x` and gives `$y`.
pub const LOOPS: &[&str] = &[
    "$r = scf.for $v = %c0 to $i step %c1 iter_args($x = $a) -> ($T) {\n$body\nscf.yield $y : $T\n}",
    "$r, $r_1 = scf.while ($r_2 = $a, $r_3 = %c0) : ($T, index) -> ($T, index) {
      $r_4 = arith.cmpi slt, $r_3, $i : index
      scf.condition($r_4) $r_2, $r_3 : $T, index
    } do {
    ^bb0($x: $T, $v: index):\n$body
      $r_2 = arith.addi $v, %c1 : index
      scf.yield $y, $r_2 : $T, index
    }",
    "$r_5 = stablehlo.constant dense<0> : tensor<i64>
    $r, $r_1 = stablehlo.while($x = $a, $r_2 = $r_5) : $T, tensor<i64> cond {
      $r_3 = arith.index_cast $i : index to i64
      $r_4 = tensor.from_elements $r_3 : tensor<i64>
      $r_6 = stablehlo.compare LT, $r_2, $r_4 : (tensor<i64>, tensor<i64>) -> tensor<i1>
      stablehlo.return $r_6 : tensor<i1>
    } do {
      $r_3 = tensor.extract $r_2[] : tensor<i64>
      $v = arith.index_cast $r_3 : i64 to index\n$body
      $r_4 = stablehlo.constant dense<1> : tensor<i64>
      $r_6 = stablehlo.add $r_2, $r_4 : tensor<i64>
      stablehlo.return $y, $r_6 : $T, tensor<i64>
    }",
];
