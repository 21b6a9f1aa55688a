//! The ops that `torch.export` emits and torch-mlir does not define. It imports them as `torch.operator`.

/// The names of some ops, and those of their arguments.
const SIGNATURES: &[(&str, &str)] = &[
    ("angle digamma erfc i0 lgamma sinc special_entr special_erfcx special_i0e special_i1 special_ndtri", "self"),
    ("median nanmedian", "self"),
    ("hypot nextafter gcd lcm igamma igammac", "self other"),
    ("__or__.Scalar __xor__.Scalar __xor__.Tensor bitwise_or.Scalar bitwise_xor.Scalar", "self other"),
    ("__lshift__.Tensor __rshift__.Tensor copysign.Scalar view_as", "self other"),
    ("rsub.Tensor", "self other alpha"),
    ("median.dim nanmedian.dim mode", "self dim keepdim"),
    ("nansum", "self dim keepdim dtype"),
    ("cummax cummin squeeze.dims sym_size.int sym_stride.int", "self dim"),
    ("sym_numel sym_storage_offset _local_scalar_dense", "self"),
    ("randperm", "n dtype layout device pin_memory"),
    ("_cdist_forward", "x1 x2 p compute_mode"),
    ("_pdist_forward", "self p"),
    ("_fft_c2c", "self dim normalization forward"),
    ("_fft_r2c", "self dim normalization onesided"),
    ("_fft_c2r", "self dim normalization last_dim_size"),
    ("sort.stable", "self stable dim descending"),
    ("std_mean.correction", "self dim correction keepdim"),
    ("swapaxes swapdims", "self dim0 dim1"),
    ("index_add", "self dim index source alpha"),
    ("index_copy", "self dim index source"),
    ("index_fill.int_Scalar index_fill.int_Tensor", "self dim index value"),
    ("_unsafe_index.Tensor", "self indices"),
    ("concat concatenate", "tensors dim"),
    ("smooth_l1_loss", "self target reduction beta"),
    ("huber_loss", "self target reduction delta"),
    ("feature_dropout alpha_dropout feature_alpha_dropout", "input p train"),
    ("_native_batch_norm_legit_no_training", "input weight bias running_mean running_var momentum eps"),
    (
        "_native_batch_norm_legit _native_batch_norm_legit_functional",
        "input weight bias running_mean running_var training momentum eps",
    ),
    ("_native_batch_norm_legit.no_stats", "input weight bias training momentum eps"),
    ("_scaled_dot_product_flash_attention_for_cpu", "query key value dropout_p is_causal attn_mask scale"),
    ("grid_sampler_2d grid_sampler_3d", "input grid interpolation_mode padding_mode align_corners"),
    ("upsample_nearest3d.vec _upsample_nearest_exact1d.vec", "input output_size scale_factors"),
    ("_upsample_nearest_exact2d.vec _upsample_nearest_exact3d.vec", "input output_size scale_factors"),
    (
        "upsample_linear1d.vec upsample_bicubic2d.vec upsample_trilinear3d.vec _upsample_bilinear2d_aa.vec \
         _upsample_bicubic2d_aa.vec",
        "input output_size align_corners scale_factors",
    ),
];

pub fn parameters(name: &str) -> Option<&'static str> {
    SIGNATURES.iter().find(|(names, _)| names.split(' ').any(|own| own == name)).map(|(_, parameters)| *parameters)
}

#[cfg(test)]
pub fn names() -> impl Iterator<Item = &'static str> {
    SIGNATURES.iter().flat_map(|(names, _)| names.split(' '))
}
