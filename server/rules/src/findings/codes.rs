//! The constraints that hold in every dialect.

crate::constraints! {
    /// The text follows the grammar of MLIR and the syntax of its op.
    SYNTAX = "syntax", Error;
    /// Input stays within the limits that the manual states.
    LIMIT = "limit", Error;
    /// A literal fits its type.
    LITERAL = "literal", Error;
    /// An alias is defined once, before it is used.
    ALIAS = "alias", Error;
    /// An op of a known dialect is one that the dialect defines.
    UNKNOWN_OP = "unknown-op", Warning;
    /// The name of a dialect is not one slip away from that of a known dialect which has the op.
    UNKNOWN_DIALECT = "unknown-dialect", Warning;
    /// An attribute that is spelt almost like one of the op's own is ignored by the op.
    UNKNOWN_ATTRIBUTE = "unknown-attribute", Warning;
    /// A value is defined in its region or in one around it.
    UNDEFINED_VALUE = "undefined-value", Error;
    /// A value, a block or a symbol is defined once in its scope.
    REDEFINITION = "redefinition", Error;
    /// A definition comes before each use on every path.
    DOMINANCE = "dominance", Error;
    /// A use states the type that the definition has.
    USE_TYPE = "use-type", Error;
    /// A branch goes to a later block of its region, and passes the arguments that the block takes.
    BRANCH = "branch", Error;
    /// A block ends with a terminator, and has none before its end.
    TERMINATOR = "terminator", Error;
    /// An op has as many operands, results, regions, blocks and successors as its definition says.
    COUNT = "count", Error;
    /// An op has each attribute that its definition requires.
    MISSING_ATTRIBUTE = "missing-attribute", Error;
    /// An attribute is of the kind that the op's definition says.
    ATTRIBUTE = "attribute", Error;
    /// An operand or a result has a type that the op's definition admits.
    TYPE_CONSTRAINT = "type-constraint", Error;
    /// Operands and results agree in type, shape, rank or element type, or broadcast, where the op's definition says so.
    MISMATCH = "mismatch", Error;
    /// An op stands directly in one of the ops that its definition names.
    PARENT = "parent", Error;
}
