//! Finding cases, running them and saying what happened.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use connectflow_flowdoc::FlowDoc;
use serde_json::Value;

/// A directory with a folder for each family of cases.
#[derive(Clone, Debug)]
pub struct Suite {
    pub name: &'static str,
    pub root: PathBuf,
}

impl Suite {
    pub fn own() -> Self {
        Self {
            name: "own",
            root: Path::new(env!("CARGO_MANIFEST_DIR")).join("cases"),
        }
    }

    /// flow-as-code's cases, which are not part of this repository.
    pub fn reference() -> Result<Option<Self>> {
        Ok(corpus("CONNECTFLOW_REFERENCE")?.map(|root| Self {
            name: "reference",
            root,
        }))
    }

    /// Ours, then the reference if there is one.
    pub fn all() -> Result<Vec<Self>> {
        Ok([Some(Self::own()), Self::reference()?]
            .into_iter()
            .flatten()
            .collect())
    }

    /// The files and folders that lie exactly `depth` levels below `family`. None is an error.
    pub fn cases(&self, family: &str, depth: usize) -> Result<Vec<PathBuf>> {
        let folder = self.root.join(family);
        let walk = walkdir::WalkDir::new(&folder)
            .min_depth(depth)
            .max_depth(depth);
        let entries = walk
            .sort_by_file_name()
            .into_iter()
            .map(|entry| entry.map(|e| e.into_path()));
        let cases = entries.collect::<Result<Vec<_>, _>>()?;
        ensure!(!cases.is_empty(), "no cases in {}", folder.display());
        Ok(cases)
    }

    /// Checks every case, says how many passed, and fails with all those that did not.
    pub fn run(
        &self,
        family: &str,
        depth: usize,
        check: impl Fn(&Path) -> Result<()>,
    ) -> Result<usize> {
        let cases = self.cases(family, depth)?;
        let failures: Vec<String> = (cases.iter())
            .filter_map(|case| Some(format!("{}: {:#}", case.display(), check(case).err()?)))
            .collect();
        let (found, passed) = (cases.len(), cases.len() - failures.len());
        say(&format!(
            "{} {family}: {found} cases found, {passed} passed",
            self.name
        ));
        ensure!(failures.is_empty(), "{}", failures.join("\n"));
        Ok(found)
    }
}

/// Runs one family in every suite.
pub fn run_family(family: &str, depth: usize, check: impl Fn(&Path) -> Result<()>) -> Result<()> {
    Suite::all()?
        .iter()
        .try_for_each(|suite| suite.run(family, depth, &check).map(drop))
}

/// The directory of outside test files that `variable` names; `None`, said aloud, if it is unset.
///
/// One that is set but holds nothing is an error, so that a broken set-up cannot pass.
pub fn corpus(variable: &str) -> Result<Option<PathBuf>> {
    let Some(value) = std::env::var_os(variable) else {
        say(&format!(
            "{variable} is not set: running only this repository's own cases"
        ));
        return Ok(None);
    };
    let root = PathBuf::from(value);
    let mut entries = root
        .read_dir()
        .with_context(|| format!("{variable} is set to {root:?}"))?;
    ensure!(
        entries.next().is_some(),
        "{variable} is set to {root:?}, which is empty"
    );
    Ok(Some(root))
}

/// Prints a line even from a passing test, whose `eprintln!` would be captured.
pub fn say(line: &str) {
    let _ = std::io::stderr().write_all(format!("conformance: {line}\n").as_bytes());
}

pub fn read_text(path: &Path) -> Result<String> {
    std::fs::read_to_string(path).with_context(|| format!("reading {}", path.display()))
}

pub fn read_json(path: &Path) -> Result<Value> {
    serde_json::from_str(&read_text(path)?).with_context(|| format!("parsing {}", path.display()))
}

pub fn read_doc(path: &Path) -> Result<FlowDoc> {
    FlowDoc::from_value(read_json(path)?).with_context(|| format!("reading {}", path.display()))
}

/// Fails, showing the first line that differs, unless the texts are the same.
pub fn first_difference(expected: &str, actual: &str) -> Result<()> {
    let (mut expected, mut actual) = (expected.split('\n'), actual.split('\n'));
    for number in 1.. {
        match (expected.next(), actual.next()) {
            (None, None) => break,
            (wanted, got) if wanted != got => {
                bail!("line {number}: expected {wanted:?}, got {got:?}")
            }
            _ => {}
        }
    }
    Ok(())
}
