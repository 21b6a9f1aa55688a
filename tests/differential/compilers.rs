//! The compilers whose verdicts ours are held against.

use std::fs::File;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use regex_lite::{Captures, Regex};

/// Each compiler with the variable that may give its path. One that comes earlier is asked first.
const PROGRAMS: [(&str, &str); 3] =
    [("mlir-opt-22", "MLIR_OPT_22"), ("iree-opt", "IREE_OPT"), ("mlir-opt-19", "MLIR_OPT_19")];

/// Verifiers of one project each, with the variable that may give their command line. They judge only texts with one of
/// the first dialects, know the others too, and read from standard input.
const VERIFIERS: [(&str, &str, &str, &str); 3] = [
    ("triton-opt", "TRITON_OPT", "tt ttg ttng amdg", "arith builtin cf math scf"),
    ("sdy_opt", "SDY_OPT", "sdy mhlo", "arith builtin chlo func stablehlo"),
    ("litert-opt", "LITERT_OPT", "tfl", "arith builtin func"),
];

const SEPARATOR: &str = "// -----\n";
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Accepted,
    Rejected(Objection),
    /// It crashed or hung, or reported an error and went on.
    Failed,
}

/// The first error of a text.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Objection {
    pub message: String,
    pub source_line: String,
}

pub struct Compiler {
    pub name: &'static str,
    program: PathBuf,
    arguments: Vec<String>,
    dialects: Vec<String>,
    /// If it has any, it judges only texts with one of these dialects.
    own_dialects: Vec<String>,
}

static OP_NAME: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"(?m)(?:^\s*|^\s*%[^=\n]*= )"?(\w+)\.\w"#).unwrap());
/// The line is that of the error, or in LLVM 19 that of the separator before it.
static ERROR: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"<stdin>:(\d+)\b.*?: error: (.*)").unwrap());

impl Compiler {
    pub fn installed() -> Vec<Compiler> {
        let find = |(name, variable): (&'static str, &str)| {
            let program = std::env::var_os(variable).map_or_else(|| name.into(), PathBuf::from);
            let listing = Command::new(&program).arg("--show-dialects").stdin(Stdio::null()).output();
            let listing = listing.inspect_err(|cause| eprintln!("cannot run {name} (set {variable}): {cause}")).ok()?;
            let dialects =
                String::from_utf8_lossy(&listing.stdout).split([',', ' ', '\n']).map(str::to_owned).collect();
            Some(Compiler { name, program, arguments: Vec::new(), dialects, own_dialects: Vec::new() })
        };
        PROGRAMS.into_iter().filter_map(find).chain(VERIFIERS.into_iter().filter_map(Compiler::verifier)).collect()
    }

    fn verifier((name, variable, own, others): (&'static str, &str, &str, &str)) -> Option<Compiler> {
        let command = std::env::var(variable).unwrap_or_else(|_| name.to_owned());
        let mut words = shlex::split(&command).unwrap_or_default().into_iter();
        let listed = |names: &str| names.split(' ').map(str::to_owned).collect::<Vec<_>>();
        let (program, dialects) = (words.next().unwrap_or_default().into(), [listed(own), listed(others)].concat());
        let verifier = Compiler { name, program, arguments: words.collect(), dialects, own_dialects: listed(own) };
        match verifier.judge(&["module {}\n"]).as_deref() {
            Ok([Verdict::Accepted]) => return Some(verifier),
            Ok(_) => eprintln!("{name} (set {variable}) does not accept an empty module"),
            Err(cause) => eprintln!("cannot run {name} (set {variable}): {}", cause.root_cause()),
        }
        None
    }

    pub fn knows_dialects_of(&self, text: &str) -> bool {
        let is_among = |dialects: &[String], op: Captures<'_>| dialects.iter().any(|dialect| *dialect == op[1]);
        OP_NAME.captures_iter(text).all(|op| is_among(&self.dialects, op))
            && (self.own_dialects.is_empty() || OP_NAME.captures_iter(text).any(|op| is_among(&self.own_dialects, op)))
    }

    /// Starting a compiler costs more than a small text does, so it gets many at once. Each ends with a line end.
    pub fn judge(&self, texts: &[&str]) -> Result<Vec<Verdict>> {
        if texts.is_empty() {
            return Ok(Vec::new());
        }
        match self.run(&texts.join(SEPARATOR), &[])? {
            Some((output, errors)) if output.split(SEPARATOR).count() == texts.len() => {
                Ok(verdicts(texts, &output, &errors))
            }
            _ if texts.len() == 1 => Ok(vec![Verdict::Failed]),
            _ => {
                let (earlier, later) = texts.split_at(texts.len() / 2);
                Ok([self.judge(earlier)?, self.judge(later)?].concat())
            }
        }
    }

    /// The text as the compiler prints it, in the custom and in the generic form. Nothing where it rejects the text.
    pub fn reprint(&self, text: &str) -> Result<Vec<String>> {
        let mut printed = Vec::new();
        for flags in [&[][..], &["--mlir-print-op-generic"]] {
            let Some((output, _)) = self.run(text, flags)?.filter(|(output, _)| !output.trim().is_empty()) else {
                break;
            };
            printed.push(output);
        }
        Ok(printed)
    }

    /// What it prints and what it reports, unless it crashes or hangs.
    fn run(&self, input: &str, flags: &[&str]) -> Result<Option<(String, String)>> {
        let folder = tempfile::tempdir()?;
        let path = |name| folder.path().join(name);
        std::fs::write(path("input.mlir"), input)?;
        let mut child = Command::new(&self.program)
            .args(&self.arguments)
            .args(["--split-input-file", "--mlir-disable-threading", "--mlir-print-op-on-diagnostic=false"])
            .args(flags)
            .stdin(File::open(path("input.mlir"))?)
            .env("LLVM_DISABLE_SYMBOLIZATION", "1")
            .stdout(File::create(path("output"))?)
            .stderr(File::create(path("errors"))?)
            .spawn()
            .with_context(|| format!("cannot run {}", self.program.display()))?;
        let start = Instant::now();
        let status = loop {
            match child.try_wait()? {
                Some(status) => break status,
                None if start.elapsed() > PATIENCE => child.kill()?,
                None => std::thread::sleep(Duration::from_millis(5)),
            }
        };
        let read = |name| std::fs::read(path(name)).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Ok(matches!(status.code(), Some(0 | 1)).then_some((read("output")?, read("errors")?)))
    }
}

/// A compiler prints nothing for a section that it rejects.
fn verdicts(texts: &[&str], output: &str, errors: &str) -> Vec<Verdict> {
    let input = texts.join(SEPARATOR);
    let objection = |error: Captures<'_>| {
        let line: usize = error[1].parse().ok()?;
        // Not every verifier quotes the line.
        let quoted = errors[error.get(0)?.end()..].lines().nth(1).filter(|next| !next.starts_with("<stdin>"));
        let source_line = quoted.or_else(|| input.lines().nth(line.checked_sub(1)?)).unwrap_or_default().to_owned();
        Some((line, Objection { message: error[2].to_owned(), source_line }))
    };
    let errors: Vec<(usize, Objection)> = ERROR.captures_iter(errors).filter_map(objection).collect();
    let mut separator_line = 0;
    let verdict = |(text, printed): (&&str, &str)| {
        let lines = separator_line..separator_line + 1 + text.lines().count();
        separator_line = lines.end;
        let error = errors.iter().find(|(line, _)| lines.contains(line)).map(|(_, objection)| objection.clone());
        match (printed.trim().is_empty(), error) {
            (true, error) => Verdict::Rejected(error.unwrap_or_default()),
            (false, None) => Verdict::Accepted,
            (false, Some(_)) => Verdict::Failed,
        }
    };
    texts.iter().zip(output.split(SEPARATOR)).map(verdict).collect()
}
