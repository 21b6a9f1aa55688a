// A 3x3 convolution with 4 groups and a padding of 1, as a converter from ONNX writes it in Circle:
// it pads, turns NCHW into NHWC, convolves each group, joins them and turns the layout back.
func.func @main_graph(%image: tensor<1x256x200x320xf32>, %bias: tensor<256xf32>) -> tensor<1x256x200x320xf32> {
  %padding = "Circle.pseudo_const"() <{value = dense<[[0, 0], [0, 0], [1, 1], [1, 1]]> : tensor<4x2xi32>}> : () -> tensor<4x2xi32>
  %padded = "Circle.pad"(%image, %padding) : (tensor<1x256x200x320xf32>, tensor<4x2xi32>) -> tensor<1x256x202x322xf32>
  %to_nhwc = "Circle.pseudo_const"() <{value = dense<[0, 2, 3, 1]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %nhwc = "Circle.transpose"(%padded, %to_nhwc) : (tensor<1x256x202x322xf32>, tensor<4xi32>) -> tensor<1x202x322x256xf32>
  %channel_axis = "Circle.pseudo_const"() <{value = dense<3> : tensor<i32>}> : () -> tensor<i32>
  %groups:4 = "Circle.split"(%channel_axis, %nhwc) <{num_splits = 4 : i32}> : (tensor<i32>, tensor<1x202x322x256xf32>) -> (tensor<1x202x322x64xf32>, tensor<1x202x322x64xf32>, tensor<1x202x322x64xf32>, tensor<1x202x322x64xf32>)

  %no_bias = "Circle.no_value"() <{value}> : () -> none
  %filters0 = "Circle.pseudo_const"() <{value = dense<0.125> : tensor<64x3x3x64xf32>}> : () -> tensor<64x3x3x64xf32>
  %filters1 = "Circle.pseudo_const"() <{value = dense<0.25> : tensor<64x3x3x64xf32>}> : () -> tensor<64x3x3x64xf32>
  %filters2 = "Circle.pseudo_const"() <{value = dense<0.375> : tensor<64x3x3x64xf32>}> : () -> tensor<64x3x3x64xf32>
  %filters3 = "Circle.pseudo_const"() <{value = dense<0.5> : tensor<64x3x3x64xf32>}> : () -> tensor<64x3x3x64xf32>
  %features0 = "Circle.conv_2d"(%groups#0, %filters0, %no_bias) <{dilation_h_factor = 1 : i32, dilation_w_factor = 1 : i32, fused_activation_function = "NONE", padding = "VALID", stride_h = 1 : i32, stride_w = 1 : i32}> : (tensor<1x202x322x64xf32>, tensor<64x3x3x64xf32>, none) -> tensor<1x200x320x64xf32>
  %features1 = "Circle.conv_2d"(%groups#1, %filters1, %no_bias) <{dilation_h_factor = 1 : i32, dilation_w_factor = 1 : i32, fused_activation_function = "NONE", padding = "VALID", stride_h = 1 : i32, stride_w = 1 : i32}> : (tensor<1x202x322x64xf32>, tensor<64x3x3x64xf32>, none) -> tensor<1x200x320x64xf32>
  %features2 = "Circle.conv_2d"(%groups#2, %filters2, %no_bias) <{dilation_h_factor = 1 : i32, dilation_w_factor = 1 : i32, fused_activation_function = "NONE", padding = "VALID", stride_h = 1 : i32, stride_w = 1 : i32}> : (tensor<1x202x322x64xf32>, tensor<64x3x3x64xf32>, none) -> tensor<1x200x320x64xf32>
  %features3 = "Circle.conv_2d"(%groups#3, %filters3, %no_bias) <{dilation_h_factor = 1 : i32, dilation_w_factor = 1 : i32, fused_activation_function = "NONE", padding = "VALID", stride_h = 1 : i32, stride_w = 1 : i32}> : (tensor<1x202x322x64xf32>, tensor<64x3x3x64xf32>, none) -> tensor<1x200x320x64xf32>

  %joined = "Circle.concatenation"(%features0, %features1, %features2, %features3) <{axis = 3 : i32, fused_activation_function = "NONE"}> : (tensor<1x200x320x64xf32>, tensor<1x200x320x64xf32>, tensor<1x200x320x64xf32>, tensor<1x200x320x64xf32>) -> tensor<1x200x320x256xf32>
  %biased = Circle.add(%joined, %bias) {fused_activation_function = "NONE"} : (tensor<1x200x320x256xf32>, tensor<256xf32>) -> tensor<1x200x320x256xf32>
  %to_nchw = "Circle.pseudo_const"() <{value = dense<[0, 3, 1, 2]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %nchw = "Circle.transpose"(%biased, %to_nchw) : (tensor<1x200x320x256xf32>, tensor<4xi32>) -> tensor<1x256x200x320xf32>
  return %nchw : tensor<1x256x200x320xf32>
}
