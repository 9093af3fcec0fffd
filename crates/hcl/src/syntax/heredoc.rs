//! Gives heredocs and template files the text that Terraform reads in them.
//!
//! Terraform takes such text a line at a time: `~` strips no further than the line beside it, and
//! `<<-` looks at what is left. The parser's own `<<-` counts blank lines, and cuts into the text
//! when an interpolation follows a line that is not indented. So each literal is taken from the
//! source again.

use hcl_edit::Span;
use hcl_edit::expr::Expression;
use hcl_edit::structure::Body;
use hcl_edit::template::{Element, Strip, Template};
use hcl_edit::visit_mut::{VisitMut, visit_expr_mut};

/// Whether `\r\n` stays in a heredoc, as it does in Terraform.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LineEnds {
    AsSaved,
    Plain,
}

pub fn restore(body: &mut Body, source: &str, ends: LineEnds) {
    if source.contains("<<") {
        Heredocs { source, ends }.visit_body_mut(body);
    }
}

/// For the template that all of `source` is.
pub fn restore_template(template: &mut Template, source: &str) {
    let ends = LineEnds::AsSaved;
    let mut heredocs = Heredocs { source, ends };
    heredocs.restore(template, false);
    heredocs.visit_template_mut(template);
}

struct Heredocs<'a> {
    source: &'a str,
    ends: LineEnds,
}

impl VisitMut for Heredocs<'_> {
    fn visit_expr_mut(&mut self, node: &mut Expression) {
        if let Some(span) = node.span()
            && let Expression::HeredocTemplate(heredoc) = node
        {
            let whole = self.source.get(span).unwrap_or_default();
            self.restore(&mut heredoc.template, whole.starts_with("<<-"));
        }
        visit_expr_mut(self, node);
    }
}

/// The lines of a literal; `None` for any other element.
type Lines<'a> = Option<Vec<&'a str>>;

impl<'a> Heredocs<'a> {
    fn restore(&self, template: &mut Template, flush: bool) {
        let elements = 0..template.len();
        let mut all: Vec<Lines> = elements.map(|at| self.stripped(template, at)).collect();
        if flush {
            dedent(&mut all);
        }
        for (element, lines) in template.iter_mut().zip(all) {
            match (element, lines) {
                (Element::Literal(literal), Some(lines)) => {
                    let text = lines.concat().replace("$${", "${").replace("%%{", "%{");
                    *literal.as_mut() = match self.ends {
                        LineEnds::AsSaved => text,
                        LineEnds::Plain => text.replace("\r\n", "\n"),
                    };
                }
                (Element::Interpolation(done), _) => done.strip = Strip::None,
                _ => {}
            }
        }
    }

    fn stripped(&self, template: &Template, at: usize) -> Lines<'a> {
        let raw = self.source.get(template.get(at)?.as_literal()?.span()?)?;
        let mut lines: Vec<&str> = raw.split_inclusive('\n').collect();
        let (start, end) = stripped_ends(template, at);
        if let Some(first) = lines.first_mut().filter(|_| start) {
            *first = first.trim_start();
        }
        if let Some(last) = lines.last_mut().filter(|_| end) {
            *last = last.trim_end();
        }
        Some(lines)
    }
}

/// Whether a `~` takes the white space from the start, and from the end, of the element `at`.
pub fn stripped_ends(template: &Template, at: usize) -> (bool, bool) {
    let strip = |at: Option<usize>| Some(template.get(at?)?.as_interpolation()?.strip);
    (
        strip(at.checked_sub(1)).is_some_and(|strip| strip.strip_end()),
        strip(Some(at + 1)).is_some_and(|strip| strip.strip_start()),
    )
}

fn dedent(all: &mut [Lines]) {
    let (mut starts_line, mut indent) = (true, usize::MAX);
    let mut indented = Vec::new();
    for lines in all {
        let Some(lines) = lines else {
            indent = if starts_line { 0 } else { indent };
            starts_line = false;
            continue;
        };
        for line in lines {
            let ends_line = line.ends_with('\n');
            if starts_line && !(ends_line && line.trim().is_empty()) {
                indent = indent.min(line.chars().take_while(|c| c.is_whitespace()).count());
                indented.push(line);
            }
            starts_line = ends_line;
        }
    }
    for line in indented {
        let cut: usize = line.chars().take(indent).map(char::len_utf8).sum();
        *line = &line[cut..];
    }
}
