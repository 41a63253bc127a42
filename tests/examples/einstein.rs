#[test]
fn prints_the_only_solution() {
    let expected = "\
COLOUR      OWNER       DRINK       SMOKE       PET
Yellow      Norwegian   Water       Dunhill     Cats
Blue        Dane        Tea         Blend       Horses
Red         Brit        Milk        PallMall    Birds
Green       German      Coffee      Prince      Fish
White       Swede       Beer        BlueMaster  Dogs

The German keeps the fish.
There is no other solution.
";
    assert_eq!(crate::output("einstein", &[]), expected);
}
