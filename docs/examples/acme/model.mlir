func.func @model(%x: tensor<4x1xf32>, %y: tensor<1x8xf32>) -> tensor<4x1xf32> {
  %sum = acme.plus %x, %y : (tensor<4x1xf32>, tensor<1x8xf32>) -> tensor<4x1xf32>
  %0 = acme.round nearest %sum digits 2 : tensor<4x1xf32> -> tensor<4x1xf32>
  return %0 : tensor<4x1xf32>
}
