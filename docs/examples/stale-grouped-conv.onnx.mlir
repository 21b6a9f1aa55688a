// A converter moved the padding out of a grouped convolution, and kept the type that the input had before.
// One quick fix on the type of %padded corrects it and its use, which settles the convolution too.
func.func @main_graph(%image: tensor<1x256x200x320xf32>, %filters: tensor<256x8x3x3xf32>, %bias: tensor<256xf32>) -> tensor<1x256x200x320xf32> {
  %none = "onnx.NoValue"() {value} : () -> none
  %pads = onnx.Constant dense<[0, 0, 1, 1, 0, 0, 1, 1]> : tensor<8xi64>
  %padded = "onnx.Pad"(%image, %pads, %none, %none) {mode = "constant"} : (tensor<1x256x200x320xf32>, tensor<8xi64>, none, none) -> tensor<1x256x200x320xf32>
  %features = "onnx.Conv"(%padded, %filters, %bias) {group = 32 : si64, kernel_shape = [3, 3]} : (tensor<1x256x200x320xf32>, tensor<256x8x3x3xf32>, tensor<256xf32>) -> tensor<1x256x200x320xf32>
  %active = "onnx.Relu"(%features) : (tensor<1x256x200x320xf32>) -> tensor<1x256x200x320xf32>
  onnx.Return %active : tensor<1x256x200x320xf32>
}
