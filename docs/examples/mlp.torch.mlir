// The first layer grew to 512 features, and the second still takes 256.
func.func @mlp(%x: !torch.vtensor<[8,128],f32>, %w1: !torch.vtensor<[128,512],f32>, %w2: !torch.vtensor<[256,10],f32>) -> !torch.vtensor<[8,10],f32> {
  %h = torch.aten.mm %x, %w1 : !torch.vtensor<[8,128],f32>, !torch.vtensor<[128,512],f32> -> !torch.vtensor<[?,?],f32>
  %y = torch.aten.mm %h, %w2 : !torch.vtensor<[?,?],f32>, !torch.vtensor<[256,10],f32> -> !torch.vtensor<[8,10],f32>
  return %y : !torch.vtensor<[8,10],f32>
}
