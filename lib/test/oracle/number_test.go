package oracle

func calculate(x *term, op byte, y *term) *term {
	t, p := commonType(x, y), sum
	if op == '*' || op == '/' {
		p = product
	}
	if op == '/' {
		t.rounded, t.whole = true, false
	}
	return infix(x, string(op), y, p, t, func(_ calendar, args []value) value { return arithmetic(op, args[0], args[1]) })
}

func negated(x *term) *term {
	return apply("minus", "-%s", signed, primary, x.valueType, unary(func(n number) value { return arithmetic('-', integer(0), n) }), x)
}
