#map = affine_map<(d0) -> (d0)>
// <- constant
//     ^ constructor
func.func @scale(%x: tensor<4x?xf32>) -> !acme.row {
// <- function.builtin
//        ^ function
//               ^ variable.parameter
//                   ^ type.builtin
//                          ^ constant.numeric
//                                       ^ type
  %0 = "acme.scale"(%y) {factor = 2.0, exact = true} : (i32) -> i32 loc("a.py":1:2)
  // <- variable
  //   ^ function.builtin
  //                     ^ attribute
  //                              ^ constant.numeric
  //                                           ^ constant.builtin.boolean
  //                                                                ^ keyword
  //                                                                     ^ string
  cf.br ^exit
  //     ^ label
}
