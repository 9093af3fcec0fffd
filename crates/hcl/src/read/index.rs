//! What a root declares, by address.

use std::collections::HashMap;
use std::ops::Range;

use connectflow_flowdoc::{RefKey, RefType, slug};
use hcl_edit::expr::Expression;
use hcl_edit::structure::Block;
use itertools::Itertools;

use super::evaluate::{Evaluator, key_name};
use super::file::{Parsed, address_of};
use super::lambda::Qualified;
use super::overrides::{is_json_syntax, is_override, json_locals};
use super::reader::{header_span, span};
use super::references::reference_type;
use super::{Found, Load};
use crate::address::{Address, Role, Target, classify};
use crate::emit::KEY_COMMENT;
use crate::syntax::unwrapped;
use crate::{Binding, Code, EMITTED_MARK, Flow, Object, Problem};

pub struct Declared<'a> {
    pub address: Address,
    pub file: usize,
    pub block: &'a Block,
}

pub struct Local<'a> {
    pub file: usize,
    pub value: &'a Expression,
}

type Members<'a> = HashMap<String, &'a Expression>;

/// A flow or module of the root.
pub struct Named {
    pub name: String,
    pub connect_name: String,
}

pub struct Index<'a> {
    pub files: &'a [Parsed<'a>],
    pub load: Load<'a>,
    pub locals: HashMap<&'a str, Local<'a>>,
    /// The file of each local that has its value in JSON syntax.
    pub json_locals: HashMap<String, usize>,
    /// The locals that are objects, by file and offset: a thousand flows may each ask one of them
    /// for a few entries.
    objects: HashMap<(usize, usize), Members<'a>>,
    declared: Vec<Declared<'a>>,
    by_address: HashMap<Address, usize>,
    /// In the order in which they apply.
    overrides: HashMap<Address, Vec<Declared<'a>>>,
    /// The key behind each template variable of `emit` whose name does not tell it.
    pub emitted_keys: HashMap<String, RefKey>,
    /// The default of each variable that `emit` declared, by its expression. It is what a key
    /// stood for, and not a choice of the root's.
    pub emitted_values: HashMap<String, String>,
    pub flows: HashMap<Address, Named>,
    /// The module and the name of each alias.
    pub aliases: HashMap<Address, (Address, String)>,
}

impl<'a> Index<'a> {
    pub fn new(files: &'a [Parsed<'a>], load: Load<'a>, problems: &mut Vec<Problem>) -> Self {
        let mut index = Self {
            files,
            load,
            locals: HashMap::new(),
            json_locals: HashMap::new(),
            objects: HashMap::new(),
            declared: Vec::new(),
            by_address: HashMap::new(),
            overrides: HashMap::new(),
            emitted_keys: HashMap::new(),
            emitted_values: HashMap::new(),
            flows: HashMap::new(),
            aliases: HashMap::new(),
        };
        let turn = |parsed: &&'a Parsed| is_override(parsed.path).then(|| parsed.path.file_name());
        for parsed in files.iter().sorted_by_cached_key(turn) {
            index.add_file(parsed, problems);
        }
        index
    }

    fn add_file(&mut self, parsed: &'a Parsed<'a>, problems: &mut Vec<Problem>) {
        let (file, text) = (parsed.source.file, parsed.source.text);
        let (overrides, emitted) = (is_override(parsed.path), text.starts_with(EMITTED_MARK));
        if is_json_syntax(parsed.path) {
            for name in json_locals(parsed, problems) {
                self.locals.remove(name.as_str());
                self.json_locals.insert(name, file);
            }
        } else if emitted {
            let keys = text
                .lines()
                .filter_map(|line| line.trim().strip_prefix(KEY_COMMENT));
            let keys = keys.filter_map(|key| key.parse::<RefKey>().ok());
            self.emitted_keys
                .extend(keys.map(|key| (key.variable_name(), key)));
        }
        for block in &parsed.blocks {
            if let Some(address) = address_of(block) {
                let declared = Declared {
                    address: address.clone(),
                    file,
                    block,
                };
                if overrides {
                    self.overrides.entry(address).or_default().push(declared);
                } else if let Some(first) = self.by_address.get(&address) {
                    let first = self.declared[*first].file;
                    problems.push(self.repeated(
                        &address.to_string(),
                        first,
                        file,
                        header_span(block),
                    ));
                } else {
                    self.by_address.insert(address, self.declared.len());
                    self.declared.push(declared);
                }
            } else if emitted && block.has_ident("variable") {
                self.emitted_values.extend(default_of(block));
            } else if overrides && block.has_ident("variable") {
                if let Some((name, value)) = default_of(block) {
                    self.emitted_values
                        .entry(name)
                        .and_modify(|old| *old = value);
                }
            } else if block.has_ident("locals") {
                for attribute in block.body.attributes() {
                    let (name, value) = (attribute.key.as_str(), unwrapped(&attribute.value));
                    let first = self.locals.insert(name, Local { file, value });
                    if let Some(first) = first.filter(|_| !overrides) {
                        let place = span(&attribute.key);
                        problems.push(self.repeated(
                            &format!("local.{name}"),
                            first.file,
                            file,
                            place,
                        ));
                    }
                    let members = members(value).map(|all| ((file, span(value).start), all));
                    self.objects.extend(members);
                }
            }
        }
    }

    fn repeated(&self, name: &str, first: usize, file: usize, place: Range<usize>) -> Problem {
        let message = format!(
            "`{name}` is already defined in {}",
            self.files[first].path.display()
        );
        let mut problem = Problem::new(Code::DuplicateAttribute, file, place, message);
        problem.help("keep one of them");
        problem
    }

    pub fn is_declared(&self, address: &Address) -> bool {
        self.by_address.contains_key(address)
    }

    /// The blocks that are laid over the resource at `address`; the last wins.
    pub fn overrides(&self, address: &Address) -> &[Declared<'a>] {
        self.overrides.get(address).map_or(&[], Vec::as_slice)
    }

    pub fn all_overrides(&self) -> impl Iterator<Item = &Declared<'a>> {
        self.overrides.values().flatten()
    }

    pub fn members(&self, file: usize, object: &Expression) -> Option<&Members<'a>> {
        self.objects.get(&(file, span(object).start))
    }

    pub fn add_flow(&mut self, flow: &Flow) {
        let Flow { doc, sidecar, .. } = flow;
        let address = Address::keeping_label(Target::Flowascode, Role::of(doc), &doc.name, sidecar);
        let named = Named {
            name: doc.name.clone(),
            connect_name: doc.connect_name().to_owned(),
        };
        self.flows.insert(address, named);
    }

    /// The resources that are flows, modules, versions or aliases, in the order of the files.
    pub fn resources(&self) -> impl Iterator<Item = (&Declared<'a>, Target, Role)> {
        self.declared.iter().filter_map(|declared| {
            let (target, role) = classify(&declared.address.kind)?;
            Some((declared, target, role))
        })
    }

    /// The file and the expression of a resource's attribute.
    pub fn attribute(&self, address: &Address, name: &str) -> Option<(usize, &'a Expression)> {
        let declared = self.declared.get(*self.by_address.get(address)?)?;
        let mut blocks = self.overrides(address).iter().rev().chain([declared]);
        blocks.find_map(|one| Some((one.file, &one.block.body.get_attribute(name)?.value)))
    }

    /// The name in Connect of what is at `address`, if the root spells it out.
    pub fn connect_name(&self, address: &Address) -> Option<String> {
        if let Some(flow) = self.flows.get(address) {
            return Some(flow.connect_name.clone());
        }
        let (file, name) = self
            .attribute(address, "name")
            .or_else(|| self.attribute(address, "function_name"))?;
        Evaluator::new(self, file).known_text(name)
    }

    /// The key by which the flow, module or alias at `address` is found among the objects.
    pub fn own_key(&self, address: &Address) -> Option<RefKey> {
        if let Some((module, alias)) = self.aliases.get(address) {
            return Some(RefKey {
                alias: Some(slug(alias)),
                ..self.own_key(module)?
            });
        }
        let (ref_type, _) = reference_type(&address.kind)?;
        Some(RefKey::new(ref_type, &self.flows.get(address)?.name))
    }

    /// In Terraform an address says what a key stands for; in a manifest its name does. Where
    /// the two differ, binds the key to the name that is at the address.
    pub fn bind_names(&self, found: &mut Found, problems: &mut Vec<Problem>) {
        let Object::Flow(flow) = &mut found.object else {
            return;
        };
        flow.sidecar.refs.retain(|key, expression| {
            let known = key.parse().ok().zip(self.emitted_values.get(expression));
            let is_known = known.is_some();
            flow.bindings
                .extend(known.map(|(key, value)| (key, Binding::Value(value.clone()))));
            !is_known
        });
        for (key, expression) in &flow.sidecar.refs {
            let Ok(key) = key.parse::<RefKey>() else {
                continue;
            };
            let Some((address, _)) = Address::with_attribute(expression) else {
                continue;
            };
            let mut warn = |message: String| {
                let place = found.span.clone();
                problems.push(Problem::new(Code::NotCarried, found.file, place, message));
            };
            if let Some(message) = self.ignored_qualifier(expression) {
                warn(message);
            }
            match self.qualified_lambda(expression) {
                Some(Qualified::Known(own, function)) if own.alias == key.alias => {
                    if own != key {
                        flow.bindings.insert(key, Binding::Name(function));
                    }
                    continue;
                }
                Some(Qualified::Unknown) if key.alias.is_some() => continue,
                Some(_) => {
                    warn(format!(
                        "`{expression}` is an alias or a version, and {key} does not name it; end \
                         the key in @ALIAS, or bind {} in connectflow-refs",
                        key.config_map_key()
                    ));
                    continue;
                }
                None => {}
            }
            let name = match (self.own_key(&address), self.aliases.get(&address)) {
                (Some(own), _) if own == key => continue,
                (Some(own), _) if own.alias != key.alias => {
                    let message = format!("{key} is bound to {address}, which is {own}");
                    let place = found.span.clone();
                    let mut problem = Problem::new(Code::NotCarried, found.file, place, message);
                    problem.help(format!(
                        "a manifest finds it by its key, so rename that to {own}"
                    ));
                    problems.push(problem);
                    continue;
                }
                (Some(_), Some((module, _))) => self.connect_name(module),
                (Some(_), None) => self.connect_name(&address),
                (None, _) if lists_names(&address, &key) => self
                    .connect_name(&address)
                    .filter(|name| slug(name) != key.name),
                (None, _) => None,
            };
            flow.bindings
                .extend(name.map(|name| (key, Binding::Name(name))));
        }
    }
}

fn default_of(variable: &Block) -> Option<(String, String)> {
    let default = variable.body.get_attribute("default")?.value.as_str()?;
    Some((
        format!("var.{}", variable.labels.first()?.as_str()),
        default.to_owned(),
    ))
}

fn lists_names(address: &Address, key: &RefKey) -> bool {
    key.ref_type != RefType::PhoneNumber
        && reference_type(&address.kind).is_some_and(|(ref_type, _)| ref_type == key.ref_type)
}

fn members(value: &Expression) -> Option<Members<'_>> {
    let entries = value.as_object()?.iter();
    entries
        .map(|(key, value)| Some((key_name(key)?.into_owned(), value.expr())))
        .collect()
}
