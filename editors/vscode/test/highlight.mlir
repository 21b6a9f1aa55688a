// SYNTAX TEST "source.mlir"
  #map = affine_map<(d0) -> (d0)>
//^^^^ variable.other.constant.attribute.mlir
//       ^^^^^^^^^^ storage.type.mlir
  func.func @scale(%x: tensor<0x4x?xf32>) -> !acme.row<2xi8> {
//^^^^^^^^^ keyword.control.mlir
//          ^^^^^^ entity.name.tag.symbol.mlir
//                 ^^ variable.other.value.mlir
//                     ^^^^^^ entity.name.type.mlir
//                            ^^^^^^ constant.numeric.dimensions.mlir
//                                  ^^^ entity.name.type.scalar.mlir
//                                           ^^^^^^^^^ entity.name.type.mlir
//                                                       ^^ entity.name.type.scalar.mlir
    %0:2, %b = "acme.split"(%x) {acme.index = -2.5e3, text = "a // b", exact = true} // note
//        ^^ variable.other.value.mlir
//             ^^^^^^^^^^^^ entity.name.function.operation.mlir
//                               ^^^^^^^^^^ entity.other.attribute-name.mlir
//                                            ^^^^^^ constant.numeric.mlir
//                                                           ^^^^^^^^ string.quoted.double.mlir
//                                                                             ^^^^ constant.language.mlir
//                                                                                   ^^^^^^^ comment.line.double-slash.mlir
    acme.print "unclosed
//  ^^^^^^^^^^ entity.name.function.operation.mlir
    cf.br ^exit(%0#1 : index)
//  ^^^^^ entity.name.function.operation.mlir
//        ^^^^^ entity.name.label.mlir
//              ^^^^ variable.other.value.mlir
//                     ^^^^^ entity.name.type.scalar.mlir
  }
