func.func @widen(%image: tensor<1x4xf32>, %zero: tensor<1xf32>) -> tensor<1x4xf32> {
  %padding = tosa.const_shape {values = dense<[0, 0, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %padded = tosa.pad %image, %padding, %zero : (tensor<1x4xf32>, !tosa.shape<4>, tensor<1xf32>) -> tensor<1x4xf32>
  %result = tosa.abs %padded : (tensor<1x4xf32>) -> tensor<1x4xf32>
  return %result : tensor<1x4xf32>
}
