//! The constraints that both dialects have, each under a code of its own.

use rules::{Constraint, Op, Severity};

use super::Dialect;

#[derive(Clone, Copy)]
pub(crate) struct Shared {
    pub(crate) circle: Constraint,
    pub(crate) tfl: Constraint,
}

impl Shared {
    pub(crate) fn of(self, op: &Op<'_>) -> Constraint {
        self.in_dialect(Dialect::of(op))
    }

    pub(super) fn in_dialect(self, dialect: Dialect) -> Constraint {
        match dialect {
            Dialect::Circle => self.circle,
            Dialect::Tfl => self.tfl,
        }
    }
}

/// As [`rules::constraints!`], with codes that lack the name of their dialect.
macro_rules! shared {
    ($(#[doc = $doc:literal] $name:ident = $code:literal, $severity:ident;)+) => {
        $(
            #[doc = $doc]
            pub(crate) const $name: Shared = Shared {
                circle: Constraint { code: concat!("Circle", $code), severity: Severity::$severity, summary: $doc },
                tfl: Constraint { code: concat!("tfl", $code), severity: Severity::$severity, summary: $doc },
            };
        )+
        pub(super) const ALL: &[Shared] = &[$($name),+];
    };
}

shared! {
    /// A result has the shape that follows from the op's operands and attributes.
    RESULT_SHAPE = "/result-shape", Error;
    /// An operand has the rank and the sizes that the op and its other operands call for.
    OPERAND_SHAPE = "/operand-shape", Error;
    /// A constant operand holds values that the op admits.
    OPERAND_VALUE = "/operand-value", Error;
    /// An axis lies within the rank. Except in a permutation of Circle, a negative one counts from the end.
    AXIS = "/axis", Error;
    /// Shapes broadcast: aligned at the right, two sizes are equal or one of them is 1.
    BROADCAST = "/broadcast", Error;
    /// Operands agree in their element type where the op says so.
    SAME_ELEMENT = "/element-types", Error;
    /// The element type of a result follows from those of the operands.
    RESULT_ELEMENT = "/result-element", Error;
    /// Kernel sizes, strides and dilations are positive, and with `VALID` padding the kernel fits into the input.
    WINDOW = "/window", Error;
    /// The channels of the input, the filter and the bias agree.
    CHANNELS = "/channels", Warning;
    /// The axes that a product sums over have one size. `fully_connected` cuts its input into rows of that size.
    INNER_SIZE = "/inner-size", Error;
    /// The new shape holds as many elements as the input, and one -1 takes the rest. In Circle a 0 copies the size of its axis.
    NEW_SHAPE = ".reshape/new-shape", Error;
    /// A slice lies within its input, where a size of -1 takes the rest of the axis. A stride is not 0.
    BOUNDS = ".slice/bounds", Error;
    /// The padding has a row for each axis of the input, with the amounts before and after it.
    TABLE = ".pad/table", Error;
    /// No amount is negative, and a mirror has as many elements to reflect.
    AMOUNT = ".pad/amount", Warning;
    /// A split has `num_splits` results, and its parts fill the axis exactly. One size may be -1, and takes the rest.
    PARTS = ".split/parts", Error;
}
