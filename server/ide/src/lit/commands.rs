//! What the RUN lines say of FileCheck.

use super::Comment;

/// A set of the runs of FileCheck. Those past the last bit share it.
pub(super) type Runs = u64;

#[derive(Default)]
pub(super) struct Commands {
    /// The prefixes of each run of FileCheck.
    pub runs: Vec<Vec<String>>,
    /// By `-D`.
    pub defined: Vec<String>,
    remark_prefixes: Vec<String>,
    /// A substitution of lit may add prefixes and variables.
    pub is_open: bool,
}

impl Commands {
    pub fn of<'a>(comments: impl Iterator<Item = Comment<'a>>) -> Commands {
        let mut script = String::new();
        for text in comments.map(|comment| comment.text) {
            let Some((_, line)) = text.split_once("RUN:").or_else(|| text.split_once("DEFINE:")) else { continue };
            let line = line.trim();
            script.extend(line.strip_suffix('\\').map_or([line, "\n"], |start| [start, " "]));
        }
        let remark_prefixes = ["COM", "RUN", "DEFINE", "REDEFINE"].map(str::to_owned).into();
        let mut commands = Commands { remark_prefixes, is_open: script.contains("%{"), ..Commands::default() };
        for command in script.split(['\n', '|', ';', '&']) {
            let mut words = command.split_whitespace().map(|word| word.trim_matches(['"', '\'', '}']));
            if words.any(|word| word.to_lowercase().contains("filecheck")) {
                commands.add(words);
            }
        }
        commands
    }

    fn add<'a>(&mut self, mut words: impl Iterator<Item = &'a str>) {
        let mut prefixes = Vec::new();
        while let Some(word) = words.next() {
            self.is_open |= word.contains(['%', '$']) && word != "%s" && !word.contains("%t");
            let (option, value) = word.split_once('=').map_or((word, None), |(option, value)| (option, Some(value)));
            let list = match option.trim_start_matches('-') {
                "check-prefix" | "check-prefixes" => &mut prefixes,
                "comment-prefixes" => &mut self.remark_prefixes,
                _ => {
                    let name = option.strip_prefix("-D").map(|name| name.rsplit(['#', ',']).next().unwrap_or(name));
                    self.defined.extend(name.map(str::to_owned));
                    continue;
                }
            };
            let names = value.or_else(|| words.next()).unwrap_or("").split(',');
            list.extend(names.map(|name| name.trim_matches(['"', '\'']).to_owned()).filter(|name| !name.is_empty()));
        }
        self.runs.push(if prefixes.is_empty() { vec!["CHECK".to_owned()] } else { prefixes });
    }

    pub fn prefixes(&self) -> impl Iterator<Item = &str> + Clone {
        self.runs.iter().flatten().map(String::as_str)
    }

    pub fn runs_of(&self, prefix: &str) -> Runs {
        let enabling = self.runs.iter().zip(0..).filter(|(run, _)| run.iter().any(|own| own == prefix));
        enabling.fold(0, |runs, (_, index): (_, u32)| runs | 1 << index.min(Runs::BITS - 1))
    }

    /// Whether FileCheck skips a comment, as it does one led by `COM:`.
    pub fn is_remark(&self, text: &str) -> bool {
        let lead = text.trim_start_matches(['/', ' ', '\t']).split_once(':').map(|(lead, _)| lead);
        self.remark_prefixes.iter().any(|prefix| Some(prefix.as_str()) == lead)
    }
}
