//! Gives heredocs the text that Terraform reads in them.
//!
//! The parser's own `<<-` counts blank lines, and cuts into the text when an interpolation
//! follows a line that is not indented. So each literal is taken from the source again.

use hcl_edit::Span;
use hcl_edit::expr::Expression;
use hcl_edit::structure::Body;
use hcl_edit::template::{Element, HeredocTemplate};
use hcl_edit::visit_mut::{VisitMut, visit_expr_mut};

pub fn restore(body: &mut Body, source: &str) {
    if source.contains("<<") {
        Heredocs { source }.visit_body_mut(body);
    }
}

struct Heredocs<'a> {
    source: &'a str,
}

impl VisitMut for Heredocs<'_> {
    fn visit_expr_mut(&mut self, node: &mut Expression) {
        if let Some(span) = node.span()
            && let Expression::HeredocTemplate(heredoc) = node
        {
            self.restore(heredoc, self.source.get(span).unwrap_or_default());
        }
        visit_expr_mut(self, node);
    }
}

impl Heredocs<'_> {
    fn restore(&self, heredoc: &mut HeredocTemplate, whole: &str) {
        let indent = match whole.starts_with("<<-") {
            true => common_indent(whole),
            false => 0,
        };
        for element in heredoc.template.iter_mut() {
            let Element::Literal(literal) = element else {
                continue;
            };
            let span = literal.span().unwrap_or_default();
            let mut offset = span.start;
            let mut text = String::new();
            let raw = self.source.get(span).unwrap_or_default();
            for line in raw.split_inclusive('\n') {
                let starts_line = self.source[..offset].ends_with('\n');
                let blank = line.ends_with('\n') && line.trim().is_empty();
                let cut = if starts_line && !blank { indent } else { 0 };
                text.push_str(&line[cut.min(leading_blanks(line))..]);
                offset += line.len();
            }
            *literal.as_mut() = text
                .replace("\r\n", "\n")
                .replace("$${", "${")
                .replace("%%{", "%{");
        }
    }
}

fn common_indent(whole: &str) -> usize {
    let mut lines = whole.lines();
    // The two lines that hold the delimiter.
    lines.next();
    lines.next_back();
    let filled = lines.filter(|line| !line.trim().is_empty());
    filled.map(leading_blanks).min().unwrap_or_default()
}

fn leading_blanks(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}
