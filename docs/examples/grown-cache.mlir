// The cache grows by one token, but the mask keeps the old length. Every verifier accepts this.
func.func @step(%cache: tensor<?x64xf32>, %token: tensor<1x64xf32>, %mask: tensor<?x64xf32>) -> tensor<?x64xf32> {
  %seen = arith.mulf %cache, %mask : tensor<?x64xf32>
  %grown = tensor.concat dim(0) %seen, %token : (tensor<?x64xf32>, tensor<1x64xf32>) -> tensor<?x64xf32>
  %scores = math.exp %grown : tensor<?x64xf32>
  %masked = arith.mulf %scores, %mask : tensor<?x64xf32>
  return %masked : tensor<?x64xf32>
}
