// Contractors are in :oncall, and through the cycle in :backend and :staff. Only the deny rule keeps :carol off the
// servers, so leaving the contractors adds that one right.
#[test]
fn each_thread_answers_from_its_own_snapshot() {
    let expected = "\
While :carol is a contractor:
  May :carol write to :servers? No
  Who may write to :servers? [:alice, :bob]
  What may :carol do? [(:code, Read), (:code, Write), (:servers, Read), (:wiki, Read)]
Once she has joined :backend:
  May :carol write to :servers? Yes
  Who may write to :servers? [:alice, :bob, :carol]
  What may :carol do? [(:code, Read), (:code, Write), (:servers, Read), (:servers, Write), (:wiki, Read)]
";
    assert_eq!(crate::output("access_policy", &[]), expected);
}
