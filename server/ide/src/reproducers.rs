//! Smaller modules that show the same thing.

use rewrite::Judge;

use crate::File;

impl File {
    /// Whether [`File::extract`] has something to cut out at a place. It is cheap.
    pub fn is_in_op(&self, offset: usize) -> bool {
        let statement = self.analysis.statement_at(self.analysis.document().locate(offset));
        statement.is_some_and(|statement| statement.is_head() || statement.is_tail())
    }

    /// A module with the op at a place, and `depth` steps of its producers.
    pub fn extract(&self, offset: usize, depth: usize) -> Result<String, String> {
        let at = self.analysis.document().locate(offset);
        let module = self.analysis.statement_at(at).and_then(|_| rewrite::extract(&self.analysis, at, depth));
        module.ok_or_else(|| "there is no op here".to_owned())
    }

    /// The smallest module that was found which the judge takes for interesting, as it does `text`, this file's own.
    pub fn reduce(&self, text: &str, judge: &mut dyn Judge) -> String {
        rewrite::reduce(&self.analysis, text, judge)
    }

    pub fn op_count(&self) -> usize {
        self.analysis.coverage().ops
    }
}
