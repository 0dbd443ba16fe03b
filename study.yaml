{
 "name": "s",
 "datasets": {
  "t": {
   "source": "table.csv",
   "target": "outcome"
  }
 },
 "models": {
  "lr": {
   "grid": {
    "C": [
     0.1,
     1
    ]
   }
  }
 },
 "seeds": [
  1
 ],
 "folds": 3
}