//! `connectflow init`.

use std::path::PathBuf;

use connectflow_files::{
    ConvertOptions, Diagnostic, Output, Problems, ReadOptions, Source, Target, convert,
    read_sources,
};

use crate::{Outcome, print};

const EXAMPLE: &str = include_str!("../../../../examples/appointment-line.yaml");
const MANIFEST: &str = "appointment-line.yaml";
const HCL: &str = "appointment-line.flow.tf";

#[derive(clap::Args)]
pub struct Args {
    /// Created if need be; no file in it is overwritten
    #[arg(value_name = "DIR", default_value = ".")]
    directory: PathBuf,

    /// The format to write flows in
    #[arg(long, value_enum, default_value_t = Author::Manifest)]
    author: Author,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Author {
    /// YAML, for kubectl, Argo CD or Flux
    Manifest,
    /// A resource of the flow-as-code/flowascode Terraform provider
    Hcl,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let existing = [MANIFEST, HCL].map(|name| args.directory.join(name));
    let collisions = existing.iter().filter(|path| path.exists()).map(|path| {
        Diagnostic::error(format!("{} exists already", path.display()))
            .help("choose another directory")
    });
    collisions.collect::<Problems>().or(())?;

    let (name, text, next) = match args.author {
        Author::Manifest => (MANIFEST, EXAMPLE.to_owned(), "apply it with kubectl"),
        Author::Hcl => (
            HCL,
            as_hcl()?,
            "bind its `refs` to your Terraform addresses",
        ),
    };
    let path = args.directory.join(name);
    let mut output = Output::default();
    output.add_new(&path, text);
    output.commit()?;
    print::status(format!(
        "Wrote {}. Edit it, check it with `connectflow lint`, and {next}.",
        path.display()
    ));
    Ok(Outcome::Clean)
}

fn as_hcl() -> Result<String, Problems> {
    let source = Source::decode(MANIFEST, None, EXAMPLE.as_bytes());
    let items = read_sources(&[source], &ReadOptions::default())
        .complete()?
        .items;
    let files = convert(&items, Target::Hcl, &ConvertOptions::default())?;
    Ok(files.into_iter().map(|file| file.text).collect())
}
