//! Markdown, for clients that show it and for those that do not.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use tower_lsp::lsp_types as lsp;

use crate::lsp::abilities::Markup;

pub fn markup(markdown: String, shown: Markup) -> lsp::MarkupContent {
    match shown {
        Markup::Markdown => lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value: markdown },
        Markup::Plain => lsp::MarkupContent { kind: lsp::MarkupKind::PlainText, value: plain(&markdown) },
    }
}

fn plain(markdown: &str) -> String {
    let (mut text, mut target) = (String::new(), None);
    let end_with = |text: &mut String, line_ends: &str| {
        text.truncate(text.trim_end_matches('\n').len());
        text.push_str(line_ends);
    };
    for event in Parser::new(markdown) {
        match event {
            Event::Text(part) | Event::Code(part) | Event::Html(part) | Event::InlineHtml(part) => text += &part,
            Event::Start(Tag::Item) => {
                end_with(&mut text, "\n");
                text += "- ";
            }
            Event::Start(Tag::Link { dest_url, .. }) => target = Some(dest_url),
            Event::End(TagEnd::Link) => text.extend(target.take().map(|target| format!(" <{target}>"))),
            Event::SoftBreak | Event::HardBreak => end_with(&mut text, "\n"),
            Event::End(TagEnd::Paragraph | TagEnd::CodeBlock | TagEnd::List(_) | TagEnd::Heading(_)) => {
                end_with(&mut text, "\n\n");
            }
            _ => {}
        }
    }
    // Zero-width spaces only keep Markdown from seeing HTML.
    text.trim().replace('\u{200b}', "")
}
