//! Evaluates as much of an expression as the root's own text settles.
//!
//! That is literals, locals, templates, and the functions that bring in a flow's JSON. Whatever
//! else is left to Terraform becomes a hole: a marker in the text, which the caller turns into a
//! reference or refuses by name. Variables are holes even if they have a default, since a plan
//! may be given another value.

use std::borrow::Cow;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use connectflow_flowdoc::Map;
use hcl_edit::expr::{Expression, ObjectKey, TraversalOperator};
use hcl_edit::parser::parse_template;
use hcl_edit::template::{Element, Template};
use serde_json::Value;

use super::holes::{Hole, has_hole, holes_in};
use super::index::Index;
use super::literal::{call, excerpt, json_number, scalar_text};
use super::reader::{literal_key, span};
use crate::address::Address;
use crate::syntax::{MAX_DEPTH, unwrapped};
use crate::{Code, Problem};

/// Locals can double a value at each step, so the work for one resource is bounded.
const BUDGET: usize = 32 << 20;
/// What one step takes from the budget; text takes its length.
const STEP: usize = 64;

/// An expression, and where it stands.
#[derive(Clone, Copy)]
struct Term<'e> {
    expression: &'e Expression,
    file: usize,
    /// Set within a template file, which sees only its own variables.
    template: Option<&'e TemplateCall<'e>>,
}

struct TemplateCall<'e> {
    call: Term<'e>,
    variables: Term<'e>,
}

impl<'e> Term<'e> {
    fn with(self, expression: &'e Expression) -> Self {
        Self { expression, ..self }
    }

    /// The place in a `.tf` file to blame.
    fn site(self) -> (usize, Range<usize>) {
        match self.template {
            Some(template) => template.call.site(),
            None => (self.file, span(self.expression)),
        }
    }
}

enum Member<'e> {
    Found(Term<'e>),
    Absent,
    Unknown,
}

pub struct Evaluator<'a> {
    index: &'a Index<'a>,
    file: usize,
    depth: usize,
    budget: usize,
    pub holes: Vec<Hole>,
    pub problems: Vec<Problem>,
}

pub fn key_name(key: &ObjectKey) -> Option<Cow<'_, str>> {
    match key {
        ObjectKey::Ident(name) => Some(name.as_str().into()),
        ObjectKey::Expression(expression) => literal_key(expression),
    }
}

impl<'a> Evaluator<'a> {
    pub fn new(index: &'a Index<'a>, file: usize) -> Self {
        Self {
            index,
            file,
            depth: 0,
            budget: BUDGET,
            holes: Vec::new(),
            problems: Vec::new(),
        }
    }

    fn term<'e>(&self, expression: &'e Expression) -> Term<'e> {
        Term {
            expression,
            file: self.file,
            template: None,
        }
    }

    pub fn evaluate(&mut self, expression: &Expression) -> Value {
        self.value(self.term(expression))
    }

    /// With a hole in it wherever Terraform is needed.
    pub fn evaluate_text(&mut self, expression: &Expression) -> String {
        self.text(self.term(expression))
    }

    pub fn known_text(&mut self, expression: &Expression) -> Option<String> {
        Some(self.evaluate_text(expression)).filter(|text| !has_hole(text))
    }

    /// The text of the file at the path that `expression` gives.
    pub fn evaluate_file(&mut self, expression: &Expression) -> String {
        self.load(self.term(expression)).unwrap_or_else(|hole| hole)
    }

    /// Runs `step` one level deeper, unless too much has been spent.
    fn nested<T>(&mut self, term: Term, step: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth >= MAX_DEPTH || self.budget < STEP {
            if self.problems.is_empty() {
                let message = "this refers to itself, or grows beyond what a flow can be";
                self.fail(Code::LimitExceeded, term, message.to_owned());
            }
            self.budget = 0;
            return None;
        }
        self.budget -= STEP;
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        Some(result)
    }

    fn spend(&mut self, text: String) -> String {
        self.budget = self.budget.saturating_sub(text.len());
        text
    }

    fn fail(&mut self, code: Code, term: Term, message: String) -> String {
        let (file, span) = term.site();
        self.problems.push(Problem::new(code, file, span, message));
        self.hole(term)
    }

    fn hole(&mut self, term: Term) -> String {
        let source = match term.template {
            Some(_) => term.expression.to_string().trim().to_owned(),
            None => {
                let source = &self.index.files[term.file].source;
                source.slice(span(term.expression)).to_owned()
            }
        };
        self.hole_for(source, term)
    }

    fn hole_for(&mut self, source: String, term: Term) -> String {
        let (file, span) = term.site();
        let source = self.spend(source);
        self.holes.push(Hole {
            source,
            variable: None,
            file,
            span,
        });
        Hole::marker(self.holes.len() - 1)
    }

    fn text(&mut self, term: Term) -> String {
        match self.value(term) {
            Value::String(text) => text,
            scalar @ (Value::Number(_) | Value::Bool(_)) => scalar.to_string(),
            _ => self.hole(term),
        }
    }

    fn value(&mut self, term: Term) -> Value {
        let value = self
            .nested(term, |this| {
                let resolved = this.resolve(term);
                let value = this.resolved_value(resolved);
                value.unwrap_or_else(|| this.hole(resolved).into())
            })
            .unwrap_or_default();
        if term.template.is_some()
            && let Expression::Variable(name) = unwrapped(term.expression)
            && let Some(number) = value.as_str().and_then(Hole::number)
            && let Some(hole) = self.holes.get_mut(number)
        {
            hole.variable = Some(name.to_string());
        }
        value
    }

    fn resolved_value(&mut self, term: Term) -> Option<Value> {
        Some(match term.expression {
            Expression::Null(_) => Value::Null,
            Expression::Bool(value) => Value::Bool(*value.value()),
            Expression::Number(number) => json_number(number),
            Expression::String(text) => self.spend(text.to_string()).into(),
            Expression::StringTemplate(template) => self.template(template, term).into(),
            Expression::HeredocTemplate(heredoc) => self.template(&heredoc.template, term).into(),
            Expression::Array(items) => items
                .iter()
                .map(|item| self.value(term.with(item)))
                .collect(),
            Expression::Object(object) => {
                let mut map = Map::new();
                for (key, value) in object.iter() {
                    let name = match key_name(key) {
                        Some(name) => self.spend(name.into_owned()),
                        None => self.text(term.with(key.as_expr()?)),
                    };
                    map.insert(name, self.value(term.with(value.expr())));
                }
                map.into()
            }
            Expression::FuncCall(function) => self.function(function.name.name.as_str(), term)?,
            Expression::Traversal(_) if term.template.is_none() => {
                let source = &self.index.files[term.file].source;
                match source.slice(span(term.expression)) {
                    "path.module" | "path.root" | "path.cwd" => ".".into(),
                    other => self.declared_name(other)?,
                }
            }
            _ => return None,
        })
    }

    /// `aws_connect_queue.sales.name`, which the root says itself.
    fn declared_name(&mut self, source: &str) -> Option<Value> {
        let (address, name @ ("name" | "function_name")) = Address::with_attribute(source)? else {
            return None;
        };
        let (file, expression) = self.index.attribute(&address, name)?;
        Some(self.value(Term {
            file,
            ..self.term(expression)
        }))
    }

    fn function(&mut self, name: &str, term: Term) -> Option<Value> {
        Some(match (name, call(term.expression, name)?.as_slice()) {
            ("jsonencode", [value]) => {
                let json = self.value(term.with(value)).to_string();
                self.spend(json).into()
            }
            ("jsondecode", [text]) => serde_json::from_str(&self.text(term.with(text))).ok()?,
            ("trimspace", [text]) => self.text(term.with(text)).trim().into(),
            ("chomp", [text]) => self
                .text(term.with(text))
                .trim_end_matches(['\r', '\n'])
                .into(),
            ("file", [path]) => self
                .load(term.with(path))
                .unwrap_or_else(|hole| hole)
                .into(),
            ("templatefile", [path, variables]) if term.template.is_none() => self
                .template_file(term, path, variables)
                .unwrap_or_else(|hole| hole)
                .into(),
            ("merge", maps) => {
                let mut merged = Map::new();
                for map in maps {
                    let Value::Object(map) = self.value(term.with(map)) else {
                        return None;
                    };
                    merged.extend(map);
                }
                merged.into()
            }
            _ => return None,
        })
    }

    /// The error is text with a hole in it.
    fn load(&mut self, path: Term) -> Result<String, String> {
        let relative = self.text(path);
        if has_hole(&relative) {
            // Only the holes, so that the path around them is not taken for content.
            return Err(holes_in(&relative).map(Hole::marker).collect());
        }
        let directory = self.index.files[self.file].path.parent();
        let full = directory.unwrap_or(Path::new("")).join(&relative);
        let full: PathBuf = full
            .components()
            .filter(|part| *part != Component::CurDir)
            .collect();
        match (self.index.load)(&full) {
            Ok(text) => Ok(self.spend(text)),
            Err(cause) => {
                let message = format!("cannot read {}: {cause}", full.display());
                Err(self.fail(Code::InvalidContent, path, message))
            }
        }
    }

    fn template_file(
        &mut self,
        call: Term,
        path: &Expression,
        variables: &Expression,
    ) -> Result<String, String> {
        let template = parse_template(&self.load(call.with(path))?).map_err(|error| {
            let (line, column) = (error.location().line(), error.location().column());
            let message = format!(
                "line {line}, column {column} of the template: {}",
                error.message()
            );
            self.fail(Code::InvalidContent, call.with(path), message)
        })?;
        let scope = TemplateCall {
            call,
            variables: call.with(variables),
        };
        let within = Term {
            template: Some(&scope),
            ..call
        };
        Ok(self.template(&template, within))
    }

    fn template(&mut self, template: &Template, term: Term) -> String {
        let strip = |at: Option<usize>| {
            let neighbour = template.get(at?)?.as_interpolation()?;
            Some(neighbour.strip)
        };
        let mut text = String::new();
        for (at, element) in template.iter().enumerate() {
            text += &match element {
                Element::Literal(literal) => {
                    let mut literal = literal.as_str();
                    if strip(at.checked_sub(1)).is_some_and(|strip| strip.strip_end()) {
                        literal = literal.trim_start();
                    }
                    if strip(Some(at + 1)).is_some_and(|strip| strip.strip_start()) {
                        literal = literal.trim_end();
                    }
                    self.spend(literal.to_owned())
                }
                Element::Interpolation(inner) => self.text(term.with(&inner.expr)),
                Element::Directive(_) => {
                    let source = Template::from_iter([element.clone()]).to_string();
                    self.hole_for(excerpt(&source), term)
                }
            };
        }
        text
    }

    /// Follows locals, template variables and their members to the expression behind them.
    fn resolve<'e>(&mut self, term: Term<'e>) -> Term<'e>
    where
        'a: 'e,
    {
        let term = term.with(unwrapped(term.expression));
        match self.nested(term, |this| this.referent(term)) {
            Some(Some(referent)) => referent,
            _ => term,
        }
    }

    fn referent<'e>(&mut self, term: Term<'e>) -> Option<Term<'e>>
    where
        'a: 'e,
    {
        let (variable, operators) = match term.expression {
            Expression::Traversal(path) => (path.expr.as_variable()?, path.operators.as_slice()),
            other => (other.as_variable()?, [].as_slice()),
        };
        let mut steps = operators.iter().map(|operator| match operator.value() {
            TraversalOperator::GetAttr(name) => Some(name.as_str().into()),
            TraversalOperator::Index(index) => scalar_text(index),
            _ => None,
        });
        let mut current = match term.template {
            Some(template) => self.member(template.variables, variable).found()?,
            None if variable.as_str() == "local" => {
                let local = self.index.locals.get(&*steps.next()??)?;
                Term {
                    file: local.file,
                    ..self.term(local.value)
                }
            }
            None => return None,
        };
        for step in steps {
            current = self.member(current, &step?).found()?;
        }
        Some(self.resolve(current))
    }

    fn member<'e>(&mut self, of: Term<'e>, name: &str) -> Member<'e>
    where
        'a: 'e,
    {
        let of = self.resolve(of);
        if of.template.is_none()
            && let Some(members) = self.index.members(of.file, of.expression)
        {
            return members
                .get(name)
                .map_or(Member::Absent, |value| Member::Found(of.with(value)));
        }
        if let Some(object) = of.expression.as_object() {
            let mut member = Member::Absent;
            for (key, value) in object.iter() {
                match key_name(key) {
                    Some(key) if key == name => member = Member::Found(of.with(value.expr())),
                    Some(_) => {}
                    None => member = Member::Unknown,
                }
            }
            return member;
        }
        let Some(maps) = call(of.expression, "merge") else {
            return Member::Unknown;
        };
        for map in maps.into_iter().rev() {
            match self.nested(of, |this| this.member(of.with(map), name)) {
                Some(Member::Absent) => {}
                found => return found.unwrap_or(Member::Unknown),
            }
        }
        Member::Absent
    }
}

impl<'e> Member<'e> {
    fn found(self) -> Option<Term<'e>> {
        match self {
            Self::Found(term) => Some(term),
            Self::Absent | Self::Unknown => None,
        }
    }
}
