/// Whether `text` holds the characters of `query` in their order, in either case. Editors filter no more loosely.
pub fn matches(query: &str, text: &str) -> bool {
    let mut rest = text.chars();
    query.chars().all(|wanted| rest.any(|own| own.eq_ignore_ascii_case(&wanted)))
}
