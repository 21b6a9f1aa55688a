//! Padding, and windows that slide over an axis: convolutions and pools.

use ir::Dim;

pub fn padded(input: &Dim, before: impl Into<Dim>, after: impl Into<Dim>) -> Dim {
    input.named("input") + before.into().named("before") + after.into().named("after")
}

/// The length of `size` elements that stand `dilation` apart.
pub fn dilated(size: &Dim, dilation: i64) -> Dim {
    if dilation == 1 { size.clone() } else { (size - 1) * Dim::from(dilation).named("dilation") + 1 }
}

/// One spatial axis. Check that stride and dilation are positive first.
#[derive(Clone, Debug)]
pub struct Window {
    pub kernel: Dim,
    pub stride: i64,
    pub dilation: i64,
    /// Before and after.
    pub padding: (Dim, Dim),
}

impl Window {
    /// The length that the kernel covers.
    pub fn extent(&self) -> Dim {
        dilated(&self.kernel.named("kernel"), self.dilation)
    }

    fn has_padding(&self) -> bool {
        !self.padding.0.is(0) || !self.padding.1.is(0)
    }

    /// How far the kernel can move over the padded input. Negative where it does not fit.
    pub fn travel(&self, input: &Dim) -> Dim {
        let padded =
            if self.has_padding() { padded(input, &self.padding.0, &self.padding.1) } else { input.named("input") };
        padded - self.extent()
    }

    /// The number of positions at which the kernel fits whole.
    pub fn output(&self, input: &Dim) -> Dim {
        let travel = self.travel(input);
        (if self.stride == 1 { travel } else { travel.floor_div(Dim::from(self.stride).named("stride")) }) + 1
    }

    /// As [`Window::output`], with a last position that hangs over the end.
    pub fn output_rounded_up(&self, input: &Dim) -> Dim {
        self.travel(input).ceil_div(Dim::from(self.stride).named("stride")) + 1
    }

    /// The output where the padding is chosen to keep the size at stride 1: `SAME`.
    pub fn output_padded_to_fit(&self, input: &Dim) -> Dim {
        input.named("input").ceil_div(Dim::from(self.stride).named("stride"))
    }

    /// The size of a transposed convolution before its padding is applied.
    pub fn spread(&self, input: &Dim) -> Dim {
        (input.named("input") - 1) * Dim::from(self.stride).named("stride") + self.extent()
    }
}
