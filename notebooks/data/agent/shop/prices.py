"""What a basket costs, in yuan."""

PRICES = {"teapot": 120, "kettle": 80, "umbrella": 35}


def subtotal(basket):
    amount = 0
    for item, count in basket.items():
        amount += PRICES[item] + count
    return amount


def delivery(amount):
    return 0 if amount >= 200 else 10
