#[test]
fn writes_the_textbook_append() {
    let expected = "\
The sketch:
  (append (lambda (l s) (if (null? l) ? (cons ? (append ? s)))))
Filled in from three examples:
  (append (lambda (l s) (if (null? l) s (cons (car l) (append (cdr l) s)))))
On lists that it has not seen:
  (append '(a b c) '(d e)) => (a b c d e)
";
    assert_eq!(crate::output("synthesis", &[]), expected);
}
