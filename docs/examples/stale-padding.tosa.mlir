// A small image classifier. Its padding was widened from 1 to 2, and the type of %padded was left as it was.
// One quick fix on that type corrects it and the types that follow from it; another restores the padding.
func.func @classify(%image: tensor<1x32x32x3xf32>) -> tensor<1x10xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %filters = "tosa.const"() <{values = dense<0.25> : tensor<8x3x3x3xf32>}> : () -> tensor<8x3x3x3xf32>
  %bias = "tosa.const"() <{values = dense<0.5> : tensor<8xf32>}> : () -> tensor<8xf32>
  %classes = "tosa.const"() <{values = dense<0.125> : tensor<1x8x10xf32>}> : () -> tensor<1x8x10xf32>

  %padding = tosa.const_shape {values = dense<[0, 0, 2, 2, 2, 2, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %padded = tosa.pad %image, %padding, %zero : (tensor<1x32x32x3xf32>, !tosa.shape<8>, tensor<1xf32>) -> tensor<1x34x34x3xf32>
  %features = tosa.conv2d %padded, %filters, %bias, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x34x34x3xf32>, tensor<8x3x3x3xf32>, tensor<8xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x32x32x8xf32>
  %active = tosa.clamp %features {max_val = 6.0 : f32, min_val = 0.0 : f32} : (tensor<1x32x32x8xf32>) -> tensor<1x32x32x8xf32>
  %pooled = tosa.max_pool2d %active {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x32x32x8xf32>) -> tensor<1x16x16x8xf32>

  %rows = tosa.reduce_sum %pooled {axis = 1 : i32} : (tensor<1x16x16x8xf32>) -> tensor<1x1x16x8xf32>
  %sums = tosa.reduce_sum %rows {axis = 2 : i32} : (tensor<1x1x16x8xf32>) -> tensor<1x1x1x8xf32>
  %as_matrix = tosa.const_shape {values = dense<[1, 1, 8]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %matrix = tosa.reshape %sums, %as_matrix : (tensor<1x1x1x8xf32>, !tosa.shape<3>) -> tensor<1x1x8xf32>
  %scores = tosa.matmul %matrix, %classes, %zero, %zero : (tensor<1x1x8xf32>, tensor<1x8x10xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x10xf32>
  %as_row = tosa.const_shape {values = dense<[1, 10]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %logits = tosa.reshape %scores, %as_row : (tensor<1x1x10xf32>, !tosa.shape<2>) -> tensor<1x10xf32>
  return %logits : tensor<1x10xf32>
}
