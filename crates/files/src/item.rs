//! One object, and where it was read.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use connectflow_flowdoc::{FlowDoc, RefKey, RefType, catalog, local_id};
use connectflow_manifest::{Manifest, ParentRef, PhoneNumberAssociationSpec, RefBinding};

use crate::codec::{Codec, console::ConsoleExports, manifest::Manifests};
use crate::{Diagnostic, Format, Severity, Source};

/// An object of any kind, from a file of any format.
#[derive(Clone, Debug)]
pub struct Item {
    pub source: Arc<Source>,
    /// All that `doc` does not hold: metadata, policies, tags, bindings, and any status.
    /// [`Item::manifest`] gives the whole object.
    pub header: Manifest,
    /// For a flow or a module: its actions, layout, name in Connect and description. Copies of the
    /// item share it, as a base does with each file that has not changed.
    pub doc: Option<Arc<FlowDoc>>,
    pub(crate) codec: &'static dyn Codec,
    pub(crate) places: Places,
    /// The same flow in a second file, which an edit has to keep equal.
    pub(crate) companion: Option<Box<Item>>,
    /// Whether its type is only what `--type` gave.
    pub(crate) is_type_assumed: bool,
    /// For a console export that does not say its name: its file's, which the console made of it.
    pub assumed_name: Option<String>,
}

/// Bytes of the source.
#[derive(Clone, Debug, Default)]
pub(crate) struct Places {
    /// What stands for the whole item, such as its name.
    pub head: Option<Range<usize>>,
    /// The id of each action, in the document's order. May be empty.
    pub actions: Vec<Range<usize>>,
    /// The tokens that the file's own index leaves out, each with an action that has it.
    pub unindexed: Vec<(RefKey, Option<String>)>,
    by_id: OnceLock<HashMap<String, Range<usize>>>,
}

impl Places {
    pub fn new(head: Range<usize>, actions: Vec<Range<usize>>) -> Self {
        Self {
            head: Some(head),
            actions,
            ..Self::default()
        }
    }

    fn action(&self, doc: &FlowDoc, id: &str) -> Option<&Range<usize>> {
        let by_id = self.by_id.get_or_init(|| {
            let ids = doc.content.actions.iter().map(|action| action.id.clone());
            ids.zip(self.actions.iter().cloned()).collect()
        });
        by_id.get(id)
    }
}

impl Item {
    /// An item that came from no file; `origin` is what diagnostics call it.
    pub fn from_manifest(manifest: Manifest, origin: &str) -> Result<Self, Diagnostic> {
        let doc = manifest.to_flowdoc();
        let doc = doc.map_err(|error| Diagnostic::error(format!("{origin}: {error}")))?;
        let source = Source::decode(origin, None, &[]);
        Ok(Self::new(
            &Manifests,
            &source,
            manifest,
            doc,
            Places::default(),
        ))
    }

    /// As [`Item::from_manifest`], for what was read from Connect, and so was never checked.
    pub fn from_connect(manifest: Manifest, origin: &str) -> Result<Self, Diagnostic> {
        Ok(Self {
            codec: &ConsoleExports,
            ..Self::from_manifest(manifest, origin)?
        })
    }

    /// What `header` has of a document is dropped, since `doc` stands for it.
    pub(crate) fn new(
        codec: &'static dyn Codec,
        source: &Arc<Source>,
        mut header: Manifest,
        doc: Option<FlowDoc>,
        places: Places,
    ) -> Self {
        header.remove_document();
        Self {
            source: Arc::clone(source),
            header,
            doc: doc.map(Arc::new),
            codec,
            places,
            companion: None,
            is_type_assumed: false,
            assumed_name: None,
        }
    }

    pub(crate) fn from_doc(
        codec: &'static dyn Codec,
        source: &Arc<Source>,
        doc: FlowDoc,
        places: Places,
    ) -> Self {
        Self::new(codec, source, Manifest::header_of(&doc), Some(doc), places)
    }

    /// Its file, and any that has to stay equal to that.
    pub fn sources(&self) -> impl Iterator<Item = &Arc<Source>> {
        let companion = self.companion.as_ref().map(|other| &other.source);
        std::iter::once(&self.source).chain(companion)
    }

    /// The format that it was read from.
    pub fn format(&self) -> &'static Format {
        self.codec.format()
    }

    /// A copy of the document, to be changed.
    pub fn owned_doc(&self) -> Option<FlowDoc> {
        self.doc.as_deref().cloned()
    }

    /// The whole object, with its document.
    pub fn manifest(&self) -> Manifest {
        match &self.doc {
            Some(doc) => self.header.with_document(doc),
            None => self.header.clone(),
        }
    }

    /// The document for a format that has no keys for data tables: each that the item binds is
    /// named by its id, as the console names it.
    pub(crate) fn doc_with_table_ids(&self) -> Option<FlowDoc> {
        let (mut doc, refs) = (self.owned_doc()?, &self.header.common()?.refs);
        let is_table = |key: &RefKey| key.ref_type == RefType::DataTable;
        for action in doc
            .content
            .actions
            .iter_mut()
            .filter(|_| refs.keys().any(is_table))
        {
            catalog::rewrite_refs(
                &action.action_type,
                &mut action.parameters,
                |slot| match refs.get(&RefKey::from_token(&slot.value).filter(is_table)?)? {
                    RefBinding::Value(value) => Some(local_id(slot.ref_type, value).to_owned()),
                    RefBinding::Name(_) => None,
                },
            );
        }
        Some(doc)
    }

    pub fn name(&self) -> &str {
        self.header.name()
    }

    /// The name that Connect shows for it. A version has none, and gets its object's; a number gets its key's.
    pub fn connect_name(&self) -> &str {
        let name = match (&self.header, &self.doc) {
            (Manifest::Alias(alias), _) => Some(&alias.spec.alias_name),
            (Manifest::Number(number), _) => Some(&number.spec.phone_number_id.name),
            (_, Some(doc)) => doc.display_name.as_ref(),
            (header, None) => header.common().and_then(|it| it.display_name.as_ref()),
        };
        name.map_or(self.name(), String::as_str)
    }

    /// For an alias, the name of its flow's or module's object. An alias's name is unique only within that.
    pub fn alias_scope(&self) -> Option<&str> {
        match &self.header {
            Manifest::Alias(alias) => Some(alias.spec.parent.name()),
            _ => None,
        }
    }

    /// Such as `flow` or `queue`.
    pub fn noun(&self) -> &'static str {
        let is_of_flow = matches!(self.header.parent(), Some(ParentRef::Flow(_)));
        match &self.header {
            Manifest::Flow(_) => "flow",
            Manifest::Module(_) => "module",
            Manifest::Version(_) if is_of_flow => "flow version",
            Manifest::Version(_) => "version",
            Manifest::Alias(_) if is_of_flow => "flow alias",
            Manifest::Alias(_) => "alias",
            Manifest::Integration(object) => object.spec.of.noun(),
            Manifest::Number(_) => PhoneNumberAssociationSpec::NOUN,
            Manifest::Resource(object) => object.kind.model().noun,
        }
    }

    /// Whether it is a flow that is saved and not published.
    pub fn is_draft(&self) -> bool {
        matches!(&self.header, Manifest::Flow(flow) if !flow.spec.publish)
    }

    pub fn lint_disabled(&self) -> &[String] {
        self.header
            .document()
            .map_or(&[], |spec| &spec.lint.disable)
    }

    /// A diagnostic at one of its actions, or at the item as a whole.
    pub fn diagnostic(
        &self,
        severity: Severity,
        action: Option<&str>,
        message: impl Into<String>,
    ) -> Diagnostic {
        let at_action = action.and_then(|id| self.places.action(self.doc.as_ref()?, id));
        let diagnostic = Diagnostic::new(severity, message).about(self.name(), action);
        match at_action.or(self.places.head.as_ref()) {
            Some(span) => diagnostic.at(&self.source, span.clone()),
            None => diagnostic.in_file(&self.source),
        }
    }

    pub fn error(&self, action: Option<&str>, message: impl Into<String>) -> Diagnostic {
        self.diagnostic(Severity::Error, action, message)
    }

    pub fn warning(&self, action: Option<&str>, message: impl Into<String>) -> Diagnostic {
        self.diagnostic(Severity::Warning, action, message)
    }

    /// One line that names the item, without an excerpt.
    pub fn note(&self, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::note(format!("{} {}: {message}", self.noun(), self.name()))
    }
}
