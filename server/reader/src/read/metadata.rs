//! `{-# ... #-}`, which holds the resources of a file.

use super::{Read, Reader};

impl Reader<'_> {
    pub(super) fn metadata(&mut self) -> Read<()> {
        if !self.rest().ends_with("#-}") {
            return self.fault(self.next_span(), "this `{-#` has no `#-}`");
        }
        self.advance("{-#".len());
        while !self.rest().starts_with("#-}") {
            if !self.eat("dialect_resources") && !self.eat("external_resources") {
                return self.expected("`dialect_resources` or `external_resources`");
            }
            self.expect(":")?;
            self.balanced()?;
            self.eat(",");
        }
        Ok(())
    }
}
