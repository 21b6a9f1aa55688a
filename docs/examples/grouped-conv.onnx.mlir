// A grouped convolution whose padding stands in an op of its own, as converters write it.
// Hover on %padded or %features to see how each size comes about.
func.func @main_graph(%image: tensor<1x256x200x320xf32>, %filters: tensor<256x8x3x3xf32>, %bias: tensor<256xf32>) -> tensor<1x256x200x320xf32> {
  %none = "onnx.NoValue"() {value} : () -> none
  %pads = onnx.Constant dense<[0, 0, 1, 1, 0, 0, 1, 1]> : tensor<8xi64>
  %padded = "onnx.Pad"(%image, %pads, %none, %none) {mode = "constant"} : (tensor<1x256x200x320xf32>, tensor<8xi64>, none, none) -> tensor<1x256x202x322xf32>
  %features = "onnx.Conv"(%padded, %filters, %bias) {group = 32 : si64, kernel_shape = [3, 3]} : (tensor<1x256x202x322xf32>, tensor<256x8x3x3xf32>, tensor<256xf32>) -> tensor<1x256x200x320xf32>
  %active = "onnx.Relu"(%features) : (tensor<1x256x200x320xf32>) -> tensor<1x256x200x320xf32>
  onnx.Return %active : tensor<1x256x200x320xf32>
}
